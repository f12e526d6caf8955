#!lua flags=allow-oom
-- Records that the board failed or asked for a pause. Any worker may call it, also one that no longer leads.
-- Safe to repeat: a failure counts only if its permit was granted after the last one that counted.
-- A: method (of the request), scopes (JSON: those to hold), board_wide (the whole board is failing),
--    failed, granted (ms), wait (the board's own, ms), reason,
--    policies ("NAME ..." of a quota that is used up, empty if it has no name; the other method is held only if it is under one)
-- List: the delay after 1, 2, ... failures; the last one repeats   Reply: recorded
--#include backoff/extend

local function under_policy(method)
  local names = redis.call('HGET', K.limits, 'policy_' .. string.lower(method) .. '_names') or ''
  if names == '' or A.policies == '' then return true end
  for name in string.gmatch(A.policies, '%S+') do
    if string.find(names, name, 1, true) then return true end
  end
end

local scopes = cjson.decode(A.scopes)
for _, scope in ipairs(scopes) do check_type(hold_key(scope), 'hash') end
for _, scope in ipairs(scopes) do
  local method, key = method_of_scope(scope), hold_key(scope)
  if method == A.method or not A.policies or under_policy(method) then
    local hold = hash(key)
    local attempts, delay = tonumber(hold.attempts) or 0, tonumber(A.wait)
    local counts = A.failed and tonumber(A.granted) > (tonumber(hold.counted_ms) or 0)
    if counts then
      attempts = attempts + 1
      store(key, { counted_ms = now, scope = A.board_wide and 'board' or 'method' })
      redis.call('HDEL', key, 'first', 'first_until_ms')
    end
    if counts and not delay then delay = tonumber(ARGV[math.min(REST + attempts - 1, #ARGV)]) end
    if delay then extend_hold(scope, attempts, now + 1 + delay, A.reason) end
  end
end
-- The pool keeps within the limits that it knows, so a 429 may mean that the board's limits have changed.
if A.failed and not A.board_wide then store(K.poll, { refused_ms = now }) end
return reply('recorded')
