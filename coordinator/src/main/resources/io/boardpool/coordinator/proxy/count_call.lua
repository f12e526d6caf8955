#!lua flags=allow-oom
-- Counts a call that went straight to the board in its agent's usage. A repeat counts it twice.
-- A: agent, named, what, waited (all as in usage.lua)   Reply: counted
--#include agents/usage

count_usage(A.agent, A.named, A.what, A.waited)
return reply('counted')
