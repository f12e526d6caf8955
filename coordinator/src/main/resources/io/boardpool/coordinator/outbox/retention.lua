-- A post that ends without an attempt costs no token, so an agent in a loop can make any number of them. What is kept of
-- such posts is bounded in bytes, and the oldest go first. Each list below has a bound of its own, so that neither a
-- loop's refusals push out another agent's, nor any refusal the result of a post that the pool took.
--#include redis/memory

local MIB = 1048576
local REFUSALS_THAT_ARE_NO_LOOP = 50

-- An item of `list` is "START END ID ENTRY": its place among all the bytes that were ever listed, and what it stands for.
local function keep_within(list, most, bytes, id, entry, drop)
  most = math.min(most, select(2, memory()) / 16)
  local start = tonumber(string.match(redis.call('LINDEX', list, -1) or '', '^%d+ (%d+)')) or 0
  while true do
    local old_start, old_id, old_entry = string.match(redis.call('LINDEX', list, 0) or '', '^(%d+) %d+ (%S+) (%S+)$')
    if not old_start or start + bytes - old_start <= most then break end
    redis.call('LPOP', list)
    drop(old_id, old_entry)
  end
  redis.call('RPUSH', list, string.format('%d %d %s %s', start, start + bytes, id, entry))
  redis.call('PEXPIRE', list, 7 * 86400000)
end

local function drop_result(id, entry)
  redis.call('DEL', K.post .. id)
  redis.call('XDEL', K.results, entry)
end

local function drop_body(id) redis.pcall('HDEL', K.post .. id, 'body') end

-- About what Redis spends on a post's hash and its entry of `results`, without the body. It stores a hash compactly
-- only while no value is longer than 64 bytes.
local function size_of(post)
  local bytes, compact = 0, true
  for field, value in pairs(post) do
    local length = #tostring(value)
    if field ~= 'body' then bytes = bytes + 2 * length end
    compact = compact and length <= 64
  end
  return bytes + (compact and 400 or 1600)
end

local function is_refused_often(agent)
  local count = redis.call('HINCRBY', K.refused_counts, tonumber(string.sub(redis.sha1hex(agent), 1, 4), 16) % 1024, 1)
  if redis.call('PTTL', K.refused_counts) < 0 then redis.call('PEXPIRE', K.refused_counts, 3600000) end
  return count > REFUSALS_THAT_ARE_NO_LOOP
end

local function keep_refused(post, entry)
  local list = is_refused_often(post.agent) and K.refused_often or K.refused
  keep_within(list, 4 * MIB, size_of(post), post.id, entry, drop_result)
end

local function keep_unsent(post, entry)
  keep_within(K.unsent, 24 * MIB, size_of(post), post.id, entry, drop_result)
  -- The allocator rounds a size up by as much as a quarter.
  if post.body then keep_within(K.unsent_bodies, 16 * MIB, #post.body * 1.25 + 200, post.id, entry, drop_body) end
end

-- The entries of `results` that are bounded here, and so must not count against the others.
local function bounded_results()
  return redis.call('LLEN', K.refused) + redis.call('LLEN', K.refused_often) + redis.call('LLEN', K.unsent)
end
