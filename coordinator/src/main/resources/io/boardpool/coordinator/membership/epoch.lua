-- Begins an epoch.
-- A: nonce
-- A worker must be able to join even if these two keys have the wrong type. The scripts that publish report that.
--#any type items
--#any type changes
--#include redis/iso

-- The fields of `poll` that describe the stored items, and so are kept with them.
local ITEM_FIELDS = { 'updated_at', 'board_fields', 'paged', 'last_success_ms', 'last_success', 'freshness', 'clock_offset', 'unread',
  'odd_warning', 'pages', 'loaded', 'idle', 'baseline_due' }

local function describes_items(field)
  local name = string.gsub(field, '^section:[^:]*:', '')
  for _, kept in ipairs(ITEM_FIELDS) do
    if name == kept then return true end
  end
  return string.find(name, '^list_')
end

local function new_epoch_id() return string.format('%d-%s', now, A.nonce) end

-- Items that were fully loaded are still complete, though perhaps older. They become the new epoch's baseline,
-- so that they are served at once and the next read publishes what has changed since.
local function restart_feed(epoch, keep_items)
  local loaded = keep_items and redis.call('HEXISTS', K.feed, 'seq') == 1
  local poll = hash(K.poll)
  redis.call('DEL', K.lock, K.leader, K.feed, K.poll)
  local entry = loaded and redis.pcall('XADD', K.changes, '*', 'seq', 1, 'type', 'baseline', 'collection', '', 'id', '',
    'parent', '', 'agent', '', 'thread_agent', '', 'own', 'false', 'data', '{}', 'epoch', epoch, 'fence', 0,
    'section', '', 'title', '', 'text', '', 'created', '', 'status', '')
  if type(entry) ~= 'string' then return end
  store(K.feed, { epoch = epoch, seq = 1, revision = 1, last_id = entry, baseline_id = entry })
  for field, value in pairs(poll) do
    if describes_items(field) then store(K.poll, { [field] = value }) end
  end
  store(K.poll, { force_read = 1 })
end

-- Whether the URL has ever given a board's answer. Until then it may be a typo.
local function has_answered(meta)
  return meta.answered ~= nil or redis.call('HEXISTS', K.feed, 'seq') + redis.call('EXISTS', K.items) > 0
end
