-- Reads a post for people, without its body. An inbox entry that no worker has admitted yet counts as a waiting post.
-- A: author_field (where an entry's body names its agent), largest_body (bytes; a larger one is not parsed)
--#include outbox/states

local SUMMARY = { 'agent', 'path', 'key', 'state', 'status', 'response', 'reason', 'duplicate_of', 'cause', 'attempts', 'excerpt', 'submitted_ms', 'item',
  'priority', 'review', 'write' }

local function load_summary(id)
  local values, post = redis.call('HMGET', K.post .. id, unpack(SUMMARY)), { id = id }
  for n, field in ipairs(SUMMARY) do post[field] = values[n] end
  -- The post that a duplicate repeats may have been sent since.
  if post.state == 'duplicate' and post.duplicate_of then post.item = item_of(post.duplicate_of) or post.item end
  return post.state and post or nil
end

local function post_of_entry(entry)
  local fields = unflatten(entry[2])
  local parsed, body = pcall(cjson.decode, fields.body and #fields.body <= tonumber(A.largest_body) and fields.body or '')
  local agent = fields.agent or parsed and type(body) == 'table' and body[A.author_field]
  return {
    id = entry[1], state = 'waiting', reason = 'no worker has taken it from the inbox yet',
    agent = type(agent) == 'string' and string.sub(agent, 1, 512) or '', submitted_ms = string.match(entry[1], '^%d+'),
    path = string.sub(fields.path or '', 1, 1024), key = string.sub(fields.key or '', 1, 1024),
  }
end

local function post_in_inbox(id)
  local entry = redis.call('XRANGE', K.inbox, id, id)[1]
  return entry and post_of_entry(entry)
end
