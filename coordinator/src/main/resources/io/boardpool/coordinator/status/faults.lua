-- Collects in `faults` what an operator must fix in Redis. The status has to work in spite of a key of the wrong
-- type, so for the rest of the script such a key is swapped for one that does not exist. Include this first.
--#all keys

-- Without `meta` there is no telling whether a worker has ever run under this name.
check_type(K.meta, 'hash')

local faults, listed = {}, {}
local function add_fault(fault)
  if not listed[fault] then faults[#faults + 1], listed[fault] = fault, true end
end

for i, wanted in ipairs(key_types()) do
  local fault = not is_prefix(KEYS[i]) and wrong_type(KEYS[i], redis.call('TYPE', KEYS[i]).ok, wanted)
  if fault then
    add_fault(fault)
    KEYS[i] = KEYS[i] .. ':absent'
  end
end

for _, fault in ipairs(redis.call('ZRANGE', K.faults, now, '+inf', 'BYSCORE', 'LIMIT', 0, 5)) do add_fault(fault) end
