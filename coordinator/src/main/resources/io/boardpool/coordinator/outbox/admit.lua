#!lua flags=allow-oom
-- Turns the inbox's first entry into a queued post, or gives it its result at once. Safe to repeat, and to race.
-- A: id, agent, path, key; then either malformed (the reason), or body, excerpt, digest, ttl (ms), the marks,
--    agent_bound, total_bound, shared_account, and those that apply of write, args, section, thread, first, as_agent, on_doubt, content,
--    priority, review, in_thread, opens, and those of replies.lua; named (the configuration names the agent)
-- Reply: taken | not_first (another worker has taken the entry) | stale_epoch
--#include membership/require_epoch
--#include outbox/enqueue
--#include outbox/finish
--#include outbox/suspect
--#include redis/iso

local first = redis.call('XRANGE', K.inbox, '-', '+', 'COUNT', 1)[1]
if not first or first[1] ~= A.id then return reply('not_first') end

local submitted = math.min(tonumber(string.match(A.id, '^%d+')), now)
local post = { id = A.id, agent = A.agent, path = A.path, key = A.key, named = A.named, submitted_ms = submitted, submitted = iso(submitted) }
if not A.malformed then
  for _, field in ipairs({ 'body', 'excerpt', 'digest', 'write', 'args', 'section', 'thread', 'first', 'as_agent', 'on_doubt', 'content',
    'priority', 'review', 'in_thread', 'opens', unpack(MARKS) }) do
    post[field] = A[field]
  end
  with_reply_fields(post)
  post.state, post.attempts, post.ttl_ms, post.expires_ms = 'waiting', 0, A.ttl, submitted + A.ttl
  choose_text_mark(post)
end

local function holds_secret_of(account)
  local secret = redis.call('HGET', K.secrets, account)
  return secret and #secret >= 16 and (string.find(post.body, secret, 1, true) or string.find(post.args or '', secret, 1, true))
end

local function result_if_unfit()
  if A.malformed then return rejected('malformed', A.malformed) end
  local whose = holds_secret_of(post.agent) and "this agent's" or holds_secret_of(A.shared_account) and "the board's account's"
  if whose then
    -- The route of a named write is made of its arguments.
    if post.args then post.path = '' end
    return rejected('malformed', 'its body holds ' .. whose .. ' secret')
  end
end

local function result_if_full()
  local looping = too_many_replies(post)
  if looping then
    return rejected('loop', looping)
  elseif redis.call('LLEN', K.queue .. post.agent) + count_in_review(post.agent) >= tonumber(A.agent_bound) then
    return rejected('full', 'this agent already has ' .. A.agent_bound .. ' posts waiting')
  elseif redis.call('ZCARD', K.unfinished) >= tonumber(A.total_bound) then
    return rejected('full', 'the pool already has ' .. A.total_bound .. ' posts waiting')
  end
end

local check_after = check_after_data_loss(A.id)
local result = result_if_unfit() or result_if_repeated(post)
-- An entry from before a data loss may have been sent, so it is read back before its sender is told that it was not.
if not result and not check_after then result = result_if_stopped(post) or result_if_full() end

if result then
  finish_post(post, result)
else
  check_keys(post)
  enqueue(post)
  if check_after then
    put_in_doubt(post.id, check_after, LOST_DATA)
    update_turn(post.agent)
  end
end
redis.call('XDEL', K.inbox, A.id)
redis.call('DEL', K.inbox_named .. A.id)
return reply('taken')
