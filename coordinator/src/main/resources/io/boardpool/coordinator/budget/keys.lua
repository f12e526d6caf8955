local BUDGET = { GET = K.budget_get, POST = K.budget_post }
