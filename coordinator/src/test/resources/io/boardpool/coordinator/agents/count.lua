#!lua flags=allow-oom
-- A: named, what, waited   List: agents
--#include agents/usage

for i = REST, #ARGV do count_usage(ARGV[i], A.named ~= nil, A.what, A.waited) end
return reply('counted')
