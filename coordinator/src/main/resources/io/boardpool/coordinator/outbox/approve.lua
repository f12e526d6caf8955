#!lua flags=allow-oom
-- Lets a post that waits for review go. Safe to repeat.
-- A: id   Reply: done | unchanged (it does not wait for review) | missing
--#include outbox/finish

local post = load_post(A.id)
if not post then return reply('missing') end
if post.review ~= 'pending' or post.state ~= 'waiting' then return reply('unchanged') end
post.review = 'approved'
enqueue(post)
return reply('done')
