#!lua flags=allow-oom
-- Stores the limits that the board publishes. A method that they leave out stays as it was. Safe to repeat.
-- A: note, and if they could be read: window (ms), GET, POST; the term, if a leader calls
-- Reply: stored | not_leader | stale_epoch
--#include membership/identity
--#include election/term
--#include redis/iso

if A.fence then
  if has_stale_epoch() then return reply('stale_epoch') end
  if not is_leader() then return reply('not_leader') end
end

if A.window then
  if redis.call('HGET', K.limits, 'published_window_ms') ~= A.window then redis.call('HDEL', K.limits, 'published_get', 'published_post') end
  store(K.limits, { published_window_ms = A.window, published_get = A.GET, published_post = A.POST })
end
store(K.limits, { note = A.note, checked_ms = now, checked = iso(now) })
return reply('stored')
