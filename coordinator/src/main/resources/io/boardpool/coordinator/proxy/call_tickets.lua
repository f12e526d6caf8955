-- `calls` has each waiting caller once. Its tickets wait in a queue of their own, and only the first asks for a permit.
-- A: caller, ticket
--#include budget/waiters

local TICKETS, TICKETS_SEEN = K.waiters .. 'tickets:' .. A.caller, K.waiters .. 'tickets_seen:' .. A.caller

-- Returns whether the caller has more.
local function remove_ticket()
  remove_waiter(TICKETS, TICKETS_SEEN, A.ticket)
  local has_more = redis.call('EXISTS', TICKETS) == 1
  if not has_more then remove_waiter(K.calls, K.calls_seen, A.caller) end
  return has_more
end
