-- Included at the top of every script. Times are epoch milliseconds on Redis's clock, plus the offset of the
-- caller's Ticker, which is 0 in a running pool.
-- EPOCH: the epoch that the caller has joined   A: its named arguments   REST: where its list starts in ARGV
--#include redis/checks

local EPOCH, A, REST = ARGV[1], {}, 4 + tonumber(ARGV[3])
for i = 4, REST - 1, 2 do A[ARGV[i]] = ARGV[i + 1] end

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000) + ARGV[2]

-- Redis would write a number as a double, which is slow.
local function digits(number) return string.format('%d', number) end

local function flatten(map)
  local flat, size = {}, 0
  for name, value in pairs(map or {}) do
    if value then
      flat[size + 1], flat[size + 2], size = name, type(value) == 'number' and digits(value) or value, size + 2
    end
  end
  return flat
end

local function unflatten(flat)
  local map = {}
  for i = 1, #flat, 2 do map[flat[i]] = flat[i + 1] end
  return map
end

local function hash(key) return unflatten(redis.call('HGETALL', key)) end

local function store(key, map) redis.call('HSET', key, unpack(flatten(map))) end

local function reply(verdict, fields, rows)
  local flat_rows = {}
  for i, row in ipairs(rows or {}) do flat_rows[i] = flatten(row) end
  return { verdict, flatten(fields), flat_rows }
end
