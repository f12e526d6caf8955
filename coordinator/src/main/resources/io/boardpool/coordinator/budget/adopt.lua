#!lua flags=allow-oom
-- Stores the limits of a RateLimit-Policy header. Safe to repeat.
-- A: method (lower case), policies ("COUNT/WINDOW_MS ...")   Reply: adopted

store(K.limits, { ['policy_' .. A.method] = A.policies, ['policy_' .. A.method .. '_until_ms'] = now + 86400000 })
return reply('adopted')
