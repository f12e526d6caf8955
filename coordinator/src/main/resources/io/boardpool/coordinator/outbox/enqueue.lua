-- Lets a post into the outbox, unless it repeats another.
--#include outbox/queue
--#include work/reservations

-- A text's mark is named after its author, path and words. A post that repeats those with other fields, as a correction
-- does, is no duplicate: it leaves that mark to the first, and takes one that is named after its digest too. The name is
-- in the post's hash, so a worker of release 0.1.0 keeps and frees it like any other.
local function choose_text_mark(post)
  if not post.mark_text then return end
  local plain = string.match(post.mark_text, '^[^:]*')
  local with_digest = plain .. ':' .. post.digest
  local id, digest = holder_of(plain)
  local held_by_other_version = id and digest ~= post.digest
  if held_by_other_version and id ~= post.id then post.same_text_as = id end
  post.mark_text = (holder_of(with_digest) or held_by_other_version) and with_digest or plain
end

-- The result for a post that must not go out because another holds one of its marks or has reserved its `once`, otherwise nil.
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
  local held = reservation_of(post.mark_once)
  if held and held.agent ~= post.agent then
    local came_first = held.after and redis.call('XRANGE', K.inbox, post.id, held.after, 'COUNT', 1)[1]
    if not came_first then return { state = 'duplicate', reason = 'another agent has taken the thread of this once' } end
  end
end

-- A post that waits for review leaves its `once` to others, since it may never be approved.
local function take_marks(post)
  for _, mark in ipairs(MARKS) do
    local ttl = math.max(post.expires_ms - now, 0) + MARK_RULES[mark].ttl
    local is_deferred = mark == 'mark_once' and post.review == 'pending'
    if post[mark] and not is_deferred then
      redis.call('SET', K.mark .. post[mark], post.id .. ' ' .. post.digest, 'PX', ttl)
      if mark == 'mark_once' then end_reservation(post[mark]) end
    end
  end
end

-- Stores a post, and puts it at the end of its agent's queue unless it waits for review.
local function enqueue(post)
  -- The claim settles the account. This one serves a post that data loss puts in doubt before any claim.
  post.account = account_of(post, redis.call('HGET', K.limits, 'configured_account') or '')
  local last = redis.call('LINDEX', K.queue .. post.agent, -1)
  post.place = math.max(last and load_queued(last, post.agent).place + 1 or 0, now)
  take_marks(post)
  store(K.post .. post.id, post)
  redis.call('PERSIST', K.post .. post.id)
  redis.call('ZADD', K.unfinished, post.state == 'doubt' and '+inf' or post.expires_ms, post.id)
  add_to_index(post.id, post.agent)
  add_to_thread(post)
  if post.review == 'pending' then return begin_review(post) end
  redis.call('RPUSH', K.queue .. post.agent, post.id)
  redis.call('ZADD', K.kinds .. post.agent, 0, string.format('%s %015d %s', kind_of(post), post.place, post.id))
  update_turn(post.agent)
end
