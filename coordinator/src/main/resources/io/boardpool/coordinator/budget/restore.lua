#!lua flags=allow-oom
-- Adds tokens that were kept on disk, unless Redis has them. Safe to repeat.
-- List: method, id, from_ms, for each token   Reply: restored

for i = REST, #ARGV, 3 do
  redis.call('ZADD', ARGV[i] == 'GET' and K.budget_get or K.budget_post, 'NX', ARGV[i + 2], ARGV[i + 1])
end
return reply('restored')
