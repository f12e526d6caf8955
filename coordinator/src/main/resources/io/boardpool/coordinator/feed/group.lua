-- What the scripts of a consumer group share. An entry's delivery count is the number of its present attempt.
-- A: group, member, lease (ms), attempts (the maximum for one entry)

local GROUP, MEMBERS, ASIDE = K.group .. A.group, K.members .. A.group, K.aside .. A.group

local function renew_lease() redis.call('ZADD', MEMBERS, now + A.lease, A.member) end

local function event_at(id)
  local entry = redis.call('XRANGE', K.changes, id, id)[1]
  return entry and unflatten(entry[2])
end

-- The id and attempt of the oldest entry that a member holds. Nothing if it holds none, or the group is gone.
local function held_by(member)
  local pending = redis.pcall('XPENDING', K.changes, A.group, '-', '+', 1, member)[1]
  if pending then return pending[1], pending[4] end
end

-- Claims the entry for the caller's next attempt. After the last attempt it is copied to `aside`, and stays pending until
-- the listener has been told. The entry must still be in the stream, or XCLAIM would silently drop it.
local function count_failure(id, event, attempt, reason)
  if attempt == tonumber(A.attempts) then
    redis.call('XADD', ASIDE, 'MAXLEN', 1000, '*', 'entry', id, 'reason', reason, unpack(flatten(event)))
  end
  redis.call('XCLAIM', K.changes, A.group, A.member, 0, id, 'RETRYCOUNT', attempt + 1, 'JUSTID')
  return attempt + 1
end
