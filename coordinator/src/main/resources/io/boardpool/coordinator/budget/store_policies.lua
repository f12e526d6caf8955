#!lua flags=allow-oom
-- Stores a response's quota policies until a day after it was made, unless those of a later response are stored. Safe to repeat.
-- A: method (lower case), names ("NAME ..."), policies ("COUNT/WINDOW_MS:NAME ...", if it has any limits), age (ms)
-- Reply: stored

local field, expiry = 'policy_' .. A.method, now - A.age + 86400000
if expiry >= (tonumber(redis.call('HGET', K.limits, field .. '_until_ms')) or 0) then
  store(K.limits, { [field .. '_names'] = A.names, [field] = A.policies, [field .. '_until_ms'] = A.policies and expiry })
end
return reply('stored')
