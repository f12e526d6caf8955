-- The bytes that count against maxmemory, and that limit; infinite if there is none.

local function memory()
  local info = redis.call('INFO', 'memory')
  local function field(name) return tonumber(string.match(info, '\n' .. name .. ':(%d+)')) or 0 end
  local limit = field('maxmemory')
  return field('used_memory') - field('mem_not_counted_for_evict'), limit > 0 and limit or math.huge
end
