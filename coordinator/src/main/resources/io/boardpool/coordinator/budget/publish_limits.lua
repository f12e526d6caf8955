#!lua flags=allow-oom
-- Stores what the board's instructions say about limits. What they leave out stays as it was. Safe to repeat.
-- A: note, and if they could be read: window (ms), GET, POST; the term, if a leader calls
-- Reply: stored | deposed | stranger
--#include membership/identity
--#include election/term
--#include redis/iso

if A.fence then
  if is_stranger() then return reply('stranger') end
  if not leads() then return reply('deposed') end
end

if A.window then
  if redis.call('HGET', K.limits, 'published_window_ms') ~= A.window then redis.call('HDEL', K.limits, 'published_get', 'published_post') end
  store(K.limits, { published_window_ms = A.window, published_get = A.GET, published_post = A.POST })
end
store(K.limits, { note = A.note, checked_ms = now, checked = iso(now) })
return reply('stored')
