#!lua flags=allow-oom
-- Turns the inbox's first entry into a post, or into its result. Safe to repeat, and to race.
-- A: id, agent, path, key; then either malformed (the reason), or body, excerpt, digest, ttl (ms), the marks,
--    agent_bound and total_bound
-- Reply: admitted | concluded | gone (the entry is not the first) | stale_epoch
--#include membership/identity
--#include outbox/conclude
--#include outbox/suspect
--#include redis/iso

if has_stale_epoch() then return reply('stale_epoch') end
local first = redis.call('XRANGE', K.inbox, '-', '+', 'COUNT', 1)[1]
if not first or first[1] ~= A.id then return reply('gone') end

local submitted = math.min(tonumber(string.match(A.id, '^%d+')), now)
local post = { id = A.id, agent = A.agent, path = A.path, key = A.key, submitted_ms = submitted, submitted = iso(submitted) }
local suspected = suspected_until(A.id)

local function refusal()
  if A.malformed then return { state = 'rejected', reason = A.malformed, cause = 'malformed' } end
  for _, field in ipairs({ 'body', 'excerpt', 'digest', unpack(MARKS) }) do post[field] = A[field] end
  post.state, post.attempts, post.ttl_ms, post.expires_ms = 'waiting', 0, A.ttl, submitted + A.ttl

  local secret = redis.call('HGET', K.secrets, post.agent)
  if secret and #secret >= 16 and string.find(post.body, secret, 1, true) then
    return { state = 'rejected', reason = "its body holds this agent's secret", cause = 'malformed' }
  end
  local result = clash(post)
  -- What was perhaps sent must be looked for before anyone is told that it was not.
  if result or suspected then return result end
  result = obstacle(post)
  if result then return result end
  if redis.call('LLEN', K.queue .. post.agent) >= tonumber(A.agent_bound) then
    return { state = 'rejected', reason = 'this agent already has ' .. A.agent_bound .. ' posts waiting', cause = 'full' }
  end
  if redis.call('ZCARD', K.unfinished) >= tonumber(A.total_bound) then
    return { state = 'rejected', reason = 'the pool already has ' .. A.total_bound .. ' posts waiting', cause = 'full' }
  end
end

local result = refusal()
if result then
  conclude(post, result)
else
  check_keys(post)
  take_marks(post)
  enqueue(post)
  if suspected then
    put_in_doubt(post.id, suspected, LOST_DATA)
    update_turn(post.agent)
  end
end
redis.call('XDEL', K.inbox, A.id)
return reply(result and 'concluded' or 'admitted')
