-- Counts what each agent uses. A row is two lists of buckets, the newest first: at most 12 of five minutes, a bar, and at most
-- 24 of an hour. A bucket is "NUMBER:COUNTS;", with its number since 1970 and nine counts in the order of USAGE_COLUMNS, of which
-- the last is the time waited. UsageCounts.java adds them up.
--#include agents/usage_rows

local USAGE_COLUMNS = { reads = 1, sent = 2, failed = 3, unknown = 4, rejected = 5, duplicate = 6, expired = 7, cancelled = 8 }
local USAGE_COUNTS = '(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+);()'

-- Names that the configuration lacks get so many rows. The rest share the row of the empty name, which no agent can have.
local MOST_UNNAMED_ROWS, LONGEST_USAGE_NAME = 200, 512

-- Returns the list with the count added, and whether it got a new bucket. What is not a bucket is dropped then.
local function add_to_buckets(list, length, kept, column, waited)
  local number = math.floor(now / length)
  local counts = { string.match(list, '^' .. number .. ':' .. USAGE_COUNTS) }
  local is_new, older = not counts[1], {}
  if is_new then
    counts = { 0, 0, 0, 0, 0, 0, 0, 0, 0 }
    for bucket, its_number in string.gmatch(list, '((%d+):[%d,]+;)') do
      local age = number - its_number
      if age > 0 and age < kept and #older < kept - 1 then older[#older + 1] = bucket end
    end
  else
    older[1] = string.sub(list, counts[10])
  end
  counts[column], counts[9] = counts[column] + 1, counts[9] + waited
  return string.format('%d:%d,%d,%d,%d,%d,%d,%d,%d,%d;', number, unpack(counts, 1, 9)) .. table.concat(older), is_new
end

local function has_room_for_usage(agent)
  local unnamed = tonumber(redis.pcall('ZCOUNT', K.usage_seen, now - USAGE_DAY, '+inf'))
  return #agent <= LONGEST_USAGE_NAME and unnamed and unnamed < MOST_UNNAMED_ROWS
end

-- `named` says whether the configuration has this agent. `what` is `reads` or a post's result. `waited_ms` may be nil.
-- Its writes are not checked, so call it after a script's other writes.
local function count_usage(agent, named, what, waited_ms)
  local column = USAGE_COLUMNS[what]
  if not column then return end
  agent = agent or ''
  local row = redis.pcall('HGET', K.usage_counts, agent)
  if not row and not named and not has_room_for_usage(agent) then
    agent, row = '', redis.pcall('HGET', K.usage_counts, '')
  end
  if type(row) == 'table' then return end

  local waited = math.max(math.floor(tonumber(waited_ms) or 0), 0)
  local hour, day = string.match(row or '', '^([^|]*)|(.*)')
  local new_hour, is_new = add_to_buckets(hour or '', 300000, 12, column, waited)
  local new_day = add_to_buckets(day or '', 3600000, 24, column, waited)
  redis.pcall('HSET', K.usage_counts, agent, new_hour .. '|' .. new_day)
  if is_new then
    redis.pcall('ZADD', K.usage_seen, (named or agent == '') and -now or now, agent)
    drop_old_usage(2)
    redis.pcall('PEXPIRE', K.usage_counts, USAGE_DAY)
    redis.pcall('PEXPIRE', K.usage_seen, USAGE_DAY)
  end
end
