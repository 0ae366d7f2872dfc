-- Run as `nvim --clean --headless FILE -l neovim.lua SETUP`. It prints the buffer after each action.
dofile(arg[1])
vim.cmd("filetype detect")
assert(vim.wait(600000, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end))

local function show()
  io.stdout:write(vim.json.encode(vim.api.nvim_buf_get_lines(0, 0, -1, true)), "\n")
end

for _, step in ipairs({ { "Fill the markers", 1 }, { "Fix this function", 4 } }) do
  local before = vim.b.changedtick
  vim.api.nvim_win_set_cursor(0, { step[2], 0 })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find(step[1]) ~= nil end })
  assert(vim.wait(600000, function() return vim.b.changedtick ~= before end))
  -- A person's next key would end the undo step.
  vim.o.undolevels = vim.o.undolevels
  show()
end
vim.cmd("silent undo")
show()
