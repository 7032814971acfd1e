-- Edits the mouse, and prints what Neovim then knows, as JSON.

local function eventually(what, find)
  local found
  assert(vim.wait(120000, function() found = find() return found ~= nil end, 50), "no " .. what)
  return found
end

local function definition_of(pattern)
  vim.cmd.edit("mouse.agent")
  assert(vim.fn.search(pattern, "w") > 0, pattern)
  local start = vim.api.nvim_get_current_line()
  vim.lsp.buf.definition()
  return eventually("definition", function()
    local line = vim.api.nvim_get_current_line()
    return line ~= start and line or nil
  end)
end

vim.cmd.edit("mouse.agent")
local client = eventually("server", function() return vim.lsp.get_clients({ bufnr = 0, name = "agentc" })[1] end)
local seen = { encoding = client.offset_encoding }

seen.lenses = eventually("verdicts", function()
  local titles = vim.tbl_map(function(it) return it.lens.command.title end, vim.lsp.codelens.get({ bufnr = 0 }))
  return table.concat(titles):find("fails") and titles or nil
end)

local typo = "/* 🐭 */ reach é: scren;"
vim.api.nvim_buf_set_lines(0, -1, -1, true, { typo, "import std.lab;", "def often = k_of_last(screen, 1, 2);" })
local diagnostic = eventually("diagnostic", function()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })[1]
end)
seen.underlined = typo:sub(diagnostic.col + 1, diagnostic.end_col)
seen.message = diagnostic.message

vim.cmd.write({ mods = { silent = true } })
seen.definition = definition_of("food_is_hidden ->")
seen.library = definition_of("k_of_last")

client:stop(true)
io.stdout:write(vim.json.encode(seen))
