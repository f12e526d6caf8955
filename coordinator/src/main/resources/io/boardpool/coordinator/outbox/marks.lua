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

-- A text's mark is named after its author, path and words. A post that repeats those with other fields, as a correction
-- does, is no duplicate: it leaves that mark to the first, and takes one that is named after its digest too. The name is
-- in the post's hash, so a worker of the first release keeps and frees it like any other.
local function choose_text_mark(post)
  if not post.mark_text then return end
  local plain = string.match(post.mark_text, '^[^:]*')
  local with_digest = plain .. ':' .. post.digest
  local id, digest = holder_of(plain)
  local held_by_other_version = id and digest ~= post.digest
  if held_by_other_version and id ~= post.id then post.same_text_as = id end
  post.mark_text = (holder_of(with_digest) or held_by_other_version) and with_digest or plain
end

-- The result for a post that must not go out because another holds one of its marks, otherwise nil.
local function result_if_repeated(post)
  for _, mark in ipairs(MARKS) do
    local id, digest = holder_of(post[mark])
    if id and id ~= post.id then
      if mark == 'mark_key' and digest ~= post.digest then
        return rejected('conflict', 'this agent has used this key for another post, ' .. id .. '. Use a new key')
      elseif mark ~= 'mark_introduction' or digest == post.digest then
        return { state = 'duplicate', reason = MARK_RULES[mark].reason, duplicate_of = id, item = item_of(id) }
      end
    end
  end
end

-- A post that waits for review leaves its `once` to others, since it may never be approved.
local function take_marks(post)
  for _, mark in ipairs(MARKS) do
    local ttl = math.max(post.expires_ms - now, 0) + MARK_RULES[mark].ttl
    local is_deferred = mark == 'mark_once' and post.review == 'pending'
    if post[mark] and not is_deferred then redis.call('SET', K.mark .. post[mark], post.id .. ' ' .. post.digest, 'PX', ttl) end
  end
end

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
