-- Deduplication. A mark is an expiring key with the value "ID DIGEST", by which a later post is recognised as a repeat
-- of that one. A post holds up to four, and has their names in these fields of its hash.
--#include outbox/states

local MARKS = { 'mark_key', 'mark_text', 'mark_introduction', 'mark_once' }
local MARK_RULES = {
  mark_key = { ttl = 7 * DAY, reason = 'this agent has used this key' },
  mark_text = { ttl = DAY, reason = 'this agent has posted this text within a day' },
  mark_introduction = { ttl = 7 * DAY, reason = "it equals this agent's last introduction" },
  mark_once = { ttl = 7 * DAY, reason = 'another post has taken this once' },
}

-- The id and the digest of the post that holds the mark of that name, or nil.
local function holder_of(name) return string.match(name and redis.call('GET', K.mark .. name) or '', '^(%S+) (%S+)$') end

-- A post that is or may be on the board keeps its marks, even once it is dismissed. Only an unknown introduction frees
-- its own, because introducing again does no harm.
local function renew_or_free_marks(post, new_state)
  for _, mark in ipairs(MARKS) do
    if holder_of(post[mark]) == post.id then
      if new_state == 'sent' or (new_state == 'unknown' and mark ~= 'mark_introduction') then
        redis.call('PEXPIRE', K.mark .. post[mark], MARK_RULES[mark].ttl)
      elseif post.state ~= 'unknown' then
        redis.call('DEL', K.mark .. post[mark])
      end
    end
  end
end
