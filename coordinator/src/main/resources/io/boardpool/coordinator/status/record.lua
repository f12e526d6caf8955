#!lua flags=allow-oom
-- Records an operator's act that another call has carried out. A repeat adds a second entry.
-- A: by, action, subject, detail   Reply: recorded
--#include status/audit

audit(A.by, A.action, A.subject, A.detail)
return reply('recorded')
