#!lua flags=allow-oom
-- Applies one batch to `items` and appends its events. A repeated call finds another revision and writes nothing.
-- A: the term, seq and revision (as the caller knows them), retention (ms), poll_fields (how many `poll` fields follow),
--    baseline (end with that event)
-- List: name, value for each `poll` field; then for each edit: field, stored JSON ('' removes), type ('' for no event, and
--    '-' if copies of the items need not learn of the edit either),
--    collection, id, parent, agent, thread_agent, data, section, title, text, created, status
-- Reply: published {the fields of `feed`} | conflict | not_leader | stale_epoch
--#include election/require_term
--#include feed/poll_fields

local feed = hash(K.feed)
local seq, revision = tonumber(feed.seq) or 0, tonumber(feed.revision) or 0
if seq ~= tonumber(A.seq) or revision ~= tonumber(A.revision) then return reply('conflict') end

local function append_event(type, collection, id, parent, agent, thread_agent, data, section, title, text, created, status)
  seq = seq + 1
  local own = redis.call('SISMEMBER', K.agents, agent) == 1
  feed.last_id = redis.call('XADD', K.changes, '*', 'seq', seq, 'type', type, 'collection', collection, 'id', id,
    'parent', parent, 'agent', agent, 'thread_agent', thread_agent, 'own', tostring(own), 'data', data,
    'epoch', EPOCH, 'fence', A.fence, 'section', section, 'title', title, 'text', text, 'created', created,
    'status', status)
end

local first_edit = REST + 2 * A.poll_fields
for i = first_edit, #ARGV, 14 do
  if ARGV[i + 1] == '' then redis.call('HDEL', K.items, ARGV[i]) else redis.call('HSET', K.items, ARGV[i], ARGV[i + 1]) end
  if ARGV[i + 2] ~= '' and ARGV[i + 2] ~= '-' then append_event(unpack(ARGV, i + 2, i + 13)) end
  -- Removing a reply renumbers those with the same time and author, and their events do not say all of that.
  if ARGV[i + 2] == '' or (ARGV[i + 1] == '' and ARGV[i + 3] == 'replies') then feed.silent_revision = revision + 1 end
end
if A.baseline then
  append_event('baseline', '', '', '', '', '', '{}', '', '', '', '', '')
  feed.baseline_id = feed.last_id
end

if first_edit <= #ARGV or A.baseline then
  revision = revision + 1
  feed.revision, feed.epoch, feed.seq = revision, EPOCH, seq > 0 and seq
  store(K.feed, feed)
end
for i = REST, first_edit - 1, 2 do set_poll_field(ARGV[i], ARGV[i + 1]) end

redis.call('XTRIM', K.changes, 'MAXLEN', 100000)
redis.call('XTRIM', K.changes, 'MINID', math.max(now - A.retention, 0))
return reply('published', hash(K.feed))
