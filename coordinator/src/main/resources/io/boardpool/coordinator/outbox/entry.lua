-- An inbox entry that no worker has admitted yet, seen as a waiting post.

local function post_of_entry(entry)
  local fields = unflatten(entry[2])
  local parsed, body = pcall(cjson.decode, fields.body and #fields.body <= 262144 and fields.body or '')
  local agent = parsed and type(body) == 'table' and type(body.agent_id) == 'string' and body.agent_id or ''
  return {
    id = entry[1], state = 'waiting', reason = 'no worker has taken it from the inbox yet',
    agent = string.sub(agent, 1, 512), path = string.sub(fields.path or '', 1, 1024), key = string.sub(fields.key or '', 1, 1024),
    submitted_ms = string.match(entry[1], '^%d+'),
  }
end

local function post_in_inbox(id)
  local entry = redis.call('XRANGE', K.inbox, id, id)[1]
  return entry and post_of_entry(entry)
end
