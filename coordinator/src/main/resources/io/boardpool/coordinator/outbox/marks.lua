-- A post holds up to four marks, by which a later one is known as its duplicate. A mark's value is "ID DIGEST".

local DAY = 86400000
local MARKS = { 'mark_key', 'mark_text', 'mark_introduction', 'mark_once' }
local MARK_LIFE = { mark_key = 7 * DAY, mark_text = DAY, mark_introduction = 7 * DAY, mark_once = 7 * DAY }
local REPEATS = {
  mark_key = 'this agent has used this key',
  mark_text = 'this agent has posted this text within a day',
  mark_introduction = "it equals this agent's last introduction",
  mark_once = 'another post has taken this once',
}

local function holder_of(name) return string.match(name and redis.call('GET', K.mark .. name) or '', '^(%S+) (%S+)$') end

local function holder(post, mark) return holder_of(post[mark]) end

-- A text's mark is named after its author, place and words. A post that repeats those with other fields, as a correction
-- does, is no duplicate: it leaves that mark to the first, and takes one that is named after its digest too. The name is
-- in the post's hash, so a worker of the first release keeps and frees it like any other.
local function choose_text_mark(post)
  if not post.mark_text then return end
  local plain = string.match(post.mark_text, '^[^:]*')
  local own = plain .. ':' .. post.digest
  local id, digest = holder_of(plain)
  post.same_text_as = id ~= post.id and digest ~= post.digest and id or post.same_text_as
  post.mark_text = (holder_of(own) or (id and digest ~= post.digest)) and own or plain
end

-- The result for a post that must not go out because of another, or nil. It also settles which text mark the post takes.
local function clash(post)
  choose_text_mark(post)
  for _, mark in ipairs(MARKS) do
    local id, digest = holder(post, mark)
    if id and id ~= post.id then
      if mark == 'mark_key' and digest ~= post.digest then
        return { state = 'rejected', reason = 'this agent has used this key for another post, ' .. id .. '. Use a new key', cause = 'conflict' }
      elseif mark ~= 'mark_introduction' or digest == post.digest then
        return { state = 'duplicate', reason = REPEATS[mark], duplicate_of = id }
      end
    end
  end
end

local function take_marks(post)
  for _, mark in ipairs(MARKS) do
    if post[mark] then
      redis.call('SET', K.mark .. post[mark], post.id .. ' ' .. post.digest, 'PX', math.max(post.expires_ms - now, 0) + MARK_LIFE[mark])
    end
  end
end

-- A post that is or may be on the board keeps its marks. Introducing again does no harm, so that stays possible.
local function settle_marks(post, state)
  for _, mark in ipairs(MARKS) do
    if holder(post, mark) == post.id then
      if state == 'sent' or (state == 'unknown' and mark ~= 'mark_introduction') then
        redis.call('PEXPIRE', K.mark .. post[mark], MARK_LIFE[mark])
      elseif post.state ~= 'unknown' then
        redis.call('DEL', K.mark .. post[mark])
      end
    end
  end
end
