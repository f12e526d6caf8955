-- A group's position in the stream. Each member sees holes in `seq` where the others worked, so only this shared position
-- can show a gap. A gap stays in the hash, and holds back later events, until a member has handled it.
-- The field `founded` is an id that changes when the hash is created again, which shows members that it was lost.
-- A: from_epoch, from_seq, from_id (where a missing group starts), known_founded (as the caller last saw it, if ever)
--#include feed/group

local cursor = hash(GROUP)

local function save_cursor()
  redis.call('DEL', GROUP)
  store(GROUP, cursor)
end

local function raise_gap(kind) cursor.gap, cursor.gap_holder = kind, nil end

local function move_to(id, epoch, seq)
  redis.call('XGROUP', 'SETID', K.changes, A.group, id)
  cursor.id, cursor.epoch, cursor.seq = id, epoch, seq
end

local function last_delivered()
  if redis.call('EXISTS', K.changes) == 0 then return nil end
  for _, flat in ipairs(redis.call('XINFO', 'GROUPS', K.changes)) do
    local group = unflatten(flat)
    if group.name == A.group then return group['last-delivered-id'] end
  end
end

local function ensure_group()
  local delivered, known = last_delivered(), cursor.founded
  if not known then
    cursor = { founded = string.format('%d-%s', now, A.member), id = A.from_id, epoch = A.from_epoch, seq = A.from_seq }
  end
  if not delivered then
    redis.call('XGROUP', 'CREATE', K.changes, A.group, cursor.id, 'MKSTREAM')
  elseif delivered ~= cursor.id then
    -- An operator moved the group, or another client read from it.
    local event = event_at(delivered) or {}
    cursor.id, cursor.epoch, cursor.seq = delivered, event.epoch or cursor.epoch, tonumber(event.seq) or cursor.seq
  end
  -- A new member can create a lost group again without knowing of the loss. Then the first old member reports it.
  local recreated = A.known_founded and A.known_founded ~= cursor.founded and not cursor.was_reset
  if recreated or (known and not delivered) then
    cursor.was_reset = 1
    raise_gap('reset')
  end
end

-- True if the next entry is an event that can be handed out. Raises a gap for what is missing before it.
local function next_is_event(feed)
  local entry = redis.call('XRANGE', K.changes, '(' .. cursor.id, '+', 'COUNT', 1)[1]
  if not entry then
    if feed.seq and (feed.epoch ~= cursor.epoch or tonumber(feed.seq) ~= tonumber(cursor.seq)) then
      raise_gap(feed.epoch == cursor.epoch and 'trimmed' or 'baseline')
      move_to(feed.last_id, feed.epoch, feed.seq)
    end
    return false
  end
  local event = unflatten(entry[2])
  local seq = event.epoch and tonumber(event.seq)
  if not seq then
    -- The pool did not write this entry, so skip it.
    move_to(entry[1], cursor.epoch, cursor.seq)
    return false
  end
  if event.type == 'baseline' then
    raise_gap('baseline')
    move_to(entry[1], event.epoch, seq)
    return false
  end
  if event.epoch ~= cursor.epoch or seq ~= cursor.seq + 1 then
    raise_gap(event.epoch == cursor.epoch and 'trimmed' or 'baseline')
    cursor.epoch, cursor.seq = event.epoch, seq - 1
  end
  return true
end
