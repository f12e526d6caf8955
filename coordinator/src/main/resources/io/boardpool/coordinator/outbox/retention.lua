-- A post that ends without an attempt costs no permit, so an agent in a loop can make any number of them. What is kept of
-- such posts is bounded in bytes, and the oldest go first. Each of four lists has its own bound, so that a loop's refused
-- posts do not push out another agent's, and no refused post pushes out the result of one that was admitted.
--#include redis/memory
--#include outbox/states

local MIB = 1048576

-- Appends to `list`, and first calls `drop` for as many of its oldest members as must go to stay within `most` bytes.
-- A member is "START END POST_ID RESULT_ENTRY", where START and END are offsets among all the bytes ever appended.
local function append_bounded(list, most, bytes, id, entry, drop)
  most = math.min(most, MAX_BYTES / 16)
  local start = tonumber(string.match(redis.call('LINDEX', list, -1) or '', '^%d+ (%d+)')) or 0
  while true do
    local old_start, old_id, old_entry = string.match(redis.call('LINDEX', list, 0) or '', '^(%d+) %d+ (%S+) (%S+)$')
    if not old_start or start + bytes - old_start <= most then break end
    redis.call('LPOP', list)
    drop(old_id, old_entry)
  end
  redis.call('RPUSH', list, string.format('%d %d %s %s', start, start + bytes, id, entry))
  redis.call('PEXPIRE', list, 7 * DAY)
end

local function drop_result(id, entry)
  local mark = redis.pcall('HGET', K.post .. id, 'mark_key')
  if type(mark) == 'string' and redis.pcall('GET', K.mark_ended .. mark) == id then redis.call('DEL', K.mark_ended .. mark) end
  redis.call('DEL', K.post .. id)
  redis.call('XDEL', K.results, entry)
end

local function drop_body(id) redis.pcall('HDEL', K.post .. id, 'body') end

-- About what Redis spends on a post's hash, its entry of `results` and the way from its key to it, without the body. It stores a
-- hash compactly only while no value is longer than 64 bytes.
local function size_of(post)
  local bytes, compact = 0, true
  for field, value in pairs(post) do
    local length = #tostring(value)
    if field ~= 'body' then bytes = bytes + 2 * length end
    compact = compact and length <= 64
  end
  return bytes + (compact and 400 or 1600) + (post.mark_key and 200 or 0)
end

-- Returns the agent's count within this hour. Agents share 1,024 counters, which bounds the size of the hash.
local function count_refusal(agent)
  local count = redis.call('HINCRBY', K.refused_counts, tonumber(string.sub(redis.sha1hex(agent), 1, 4), 16) % 1024, 1)
  if redis.call('PTTL', K.refused_counts) < 0 then redis.call('PEXPIRE', K.refused_counts, 3600000) end
  return count
end

local function retain_unattempted(post, entry)
  if is_refused(post) then
    local list = count_refusal(post.agent) > 50 and K.refused_often or K.refused
    append_bounded(list, 4 * MIB, size_of(post), post.id, entry, drop_result)
  elseif post.state == 'expired' or post.state == 'cancelled' then
    append_bounded(K.unsent, 24 * MIB, size_of(post), post.id, entry, drop_result)
    -- The allocator rounds a size up by as much as a quarter.
    if post.body then append_bounded(K.unsent_bodies, 16 * MIB, #post.body * 1.25 + 200, post.id, entry, drop_body) end
  end
end

-- These entries of `results` are bounded here, and so must not count against the stream's own length.
local function count_unattempted_results()
  return redis.call('LLEN', K.refused) + redis.call('LLEN', K.refused_often) + redis.call('LLEN', K.unsent)
end
