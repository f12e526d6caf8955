-- Fails on purpose.

local function divide() return 1 / {} end
