#!lua flags=allow-oom
-- Stores the agents' rules under their digest. Safe to repeat.
-- A: fleet (the digest)   List: agent, rules, for each named agent and then for *   Reply: stored

local key = K.rules .. A.fleet
for i = REST, #ARGV, 2 do redis.call('HSET', key, ARGV[i], ARGV[i + 1]) end
redis.call('PEXPIRE', key, 86400000)
return reply('stored')
