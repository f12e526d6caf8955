#!lua flags=allow-oom
-- Takes the result of a call that went straight to the board. A repeat counts it twice in its agent's usage.
-- A: permit; agent (may be empty), named, what, waited (all as in usage.lua); for a reply, those of replies.lua
-- Reply: finished
--#include agents/usage
--#include outbox/replies

if A.what == 'failed' then forget_reply(with_reply_fields({ id = A.permit })) end
if A.agent ~= '' then count_usage(A.agent, A.named, A.what, A.waited) end
return reply('finished')
