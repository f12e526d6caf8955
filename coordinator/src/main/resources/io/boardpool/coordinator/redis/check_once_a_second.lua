-- For a script that runs for every request, and is harmless if it stops half way. The checks of types and rights cost a third of
-- its time, so they are left out for a second after they passed. A run that fails in that second still names its cause, and the next
-- is checked again. Include it first.
-- A: checked_lately (BoardRedis adds it)

if A.checked_lately then is_checked = true else check_types_and_rights() end
