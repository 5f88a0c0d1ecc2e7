-- A user's session in headless Neovim, beside clangd, in a copy of examples/ring.

vim.o.columns, vim.o.lines, vim.o.showmode = 180, 50, false

local messages = {} --- @type string[]
vim.notify = function(message)
  table.insert(messages, message)
end

--- @param buffer? integer
--- @return string
local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

--- @return string
local function screen()
  vim.cmd('redraw!')
  local cells = {}
  for row = 1, vim.o.lines do
    for column = 1, vim.o.columns do
      table.insert(cells, vim.fn.screenstring(row, column))
    end
    table.insert(cells, '\n')
  end
  return (table.concat(cells):gsub(' +\n', '\n'))
end

--- @param what string
--- @param holds fun(): any
local function eventually(what, holds)
  local held = vim.wait(120000, function()
    return holds() and true or false
  end, 50)
  if not held then
    error(('never true: %s\n%s\n%s'):format(what, screen(), table.concat(messages, '\n')), 2)
  end
end

--- @param text string
local function see(text)
  eventually('the screen shows ' .. text, function()
    return screen():find(text, 1, true)
  end)
end

--- @param text string
--- @return integer
local function line_with(text)
  local line = vim.fn.search('\\V' .. text, 'cnw')
  assert(line > 0, text)
  return line
end

--- @return table<integer, vim.api.keyset.extmark_details> # By line.
local function highlights()
  local namespace = vim.api.nvim_create_namespace('culprit')
  local found = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })) do
    found[mark[2] + 1] = not mark[4].invalid and mark[4] or nil
  end
  return found
end

--- @param line integer
--- @return string?
local function heat_of(line)
  return (highlights()[line] or {}).line_hl_group
end

--- @return vim.Diagnostic[]
local function diagnostics()
  return vim.tbl_filter(function(diagnostic)
    return diagnostic.source == 'culprit'
  end, vim.diagnostic.get())
end

local function close_floats()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= '' then
      vim.api.nvim_win_close(window, true)
    end
  end
end

--- @param name string
--- @param steps fun()
local function step(name, steps)
  steps()
  io.stdout:write('ok: ', name, '\n')
end

local statuses = {} --- @type table<string, true>
vim.api.nvim_create_autocmd('User', {
  pattern = 'CulpritChanged',
  callback = function()
    statuses[require('culprit').status()] = true
  end,
})

local fault = 'head_ > slots_.size()'

step('opening a file runs nothing', function()
  -- The experiments end by themselves, and must not be cut short on a busy machine.
  vim.lsp.config('culprit', { settings = { culprit = { budget = 100 } } })
  vim.lsp.enable('culprit')
  vim.lsp.config('clangd', { cmd = { 'clangd-22', '--log=error' }, filetypes = { 'cpp' } })
  vim.lsp.enable('clangd')
  -- Something before the fault on its line makes bytes, UTF-16 units and cells all differ.
  local source = vim.fn.readfile('src/ring.cpp')
  vim.fn.writefile(vim.tbl_map(function(line)
    return (line:gsub('if %(head_', '/*é😀*/ %0')) .. '\r'
  end, source), 'src/ring.cpp')
  vim.cmd.edit('src/ring.cpp')
  eventually('both servers attach', function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 2
  end)
  assert(vim.fn.isdirectory(vim.env.CULPRIT_STATE) == 0)
end)

step('a run shows highlight, values, reason and lens, and leaves the gutter alone', function()
  vim.cmd('Culprit')
  see('Suspect 1 (')
  see('→ head_ = ')
  see('passing tests had head_ < slots_.size()')
  assert(heat_of(line_with(fault)) == 'CulpritHigh')
  assert(vim.fn.getwininfo(vim.fn.win_getid())[1].textoff == 0)
  eventually('the run ends', function()
    return require('culprit').status() == 'Culprit: 2 of 7 tests fail'
  end)
  assert(statuses['Culprit: 2 of 7 tests fail, trying changes'], vim.inspect(statuses))
end)

step('a fix is a lens, a code action and a command, and changes only its own bytes', function()
  local tested = text_of()
  local function is_mended_and_undone()
    eventually('the line is mended', function()
      return text_of() ~= tested
    end)
    assert(text_of() == tested:gsub('head_ > ', 'head_ >= '), text_of())
    vim.cmd.undo()
    eventually('the fix is offered again', function()
      local best = require('culprit.results').suspects()[1]
      return text_of() == tested and best and best.rank == 1 and #best.fixes > 0
    end)
  end
  vim.ui.select = function(items, options, choose)
    choose(vim.iter(items):find(function(item)
      return options.format_item(item):find('passes all 7 tests: .*head_ >= slots_')
    end))
  end
  see('Fix, passes all 7 tests: ')
  vim.fn.cursor(line_with(fault), 1)
  vim.lsp.buf.code_action()
  is_mended_and_undone()
  vim.cmd('Culprit fix')
  is_mended_and_undone()
  vim.fn.cursor(1, 1)

  -- The later runs need no experiments.
  local client = vim.lsp.get_clients({ name = 'culprit' })[1]
  client.settings.culprit.budget = 0
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
end)

step('the suspects are in the quickfix list, and next and previous go by rank', function()
  eventually('the list is filled', function()
    return #vim.fn.getqflist() == 5
  end)
  vim.cmd('Culprit next')
  assert(vim.startswith(vim.fn.getline('.'):sub(vim.fn.col('.')), fault))
  assert(vim.fn.getqflist()[1].col == vim.fn.col('.'))
  vim.cmd('Culprit next')
  assert(vim.fn.line('.') == vim.fn.getqflist()[2].lnum)
  vim.cmd('Culprit previous')
  assert(vim.fn.line('.') == line_with(fault))
end)

step("the hover has the table, alone and beside clangd's", function()
  vim.cmd('Culprit explain')
  see('In passing tests')
  close_floats()
  vim.lsp.buf.hover()
  see('In passing tests')
  see('clangd')
  close_floats()
end)

step('the chain goes to the location list, and the graph to a viewer', function()
  vim.cmd('Culprit chain')
  assert(text_of():find('head_ is written', 1, true))
  assert(vim.fn.getline('$'):find('ring_test.cpp.* fails$'), text_of())
  vim.cmd.lclose()
  local opened
  vim.ui.open = function(file)
    opened = file
    return {}
  end
  vim.cmd('Culprit graph')
  eventually('an SVG is opened', function()
    return opened and vim.fn.readblob(opened):find('<svg', 1, true)
  end)
end)

step('the debugger stops at the suspicious execution', function()
  local line = line_with(fault)
  vim.cmd('Culprit debug')
  eventually('gdb prompts', function()
    return text_of():find('\n' .. line .. '%s.*%(gdb%)')
  end)
  vim.fn.chansend(vim.bo.channel, 'print head_ == count_ + 2\n')
  see('= true')
  vim.cmd.stopinsert()
  vim.cmd('bwipeout!')
end)

step('a line can be ruled out and restored', function()
  vim.cmd('Culprit dismiss')
  eventually('the mark goes', function()
    return not heat_of(line_with(fault))
  end)
  vim.cmd('Culprit restore')
  eventually('the mark returns', function()
    return heat_of(line_with(fault)) == 'CulpritHigh'
  end)
end)

step('marks follow their lines, and an edited line loses its mark', function()
  vim.fn.append(0, { '// one', '// two' })
  eventually('the list follows', function()
    return vim.iter(diagnostics()):any(function(diagnostic)
      return diagnostic.lnum + 1 == line_with(fault) and diagnostic.message:find('^Suspect 1 ')
    end) and vim.fn.getqflist()[1].lnum == line_with(fault)
  end)
  assert(heat_of(line_with(fault)) == 'CulpritHigh')
  vim.cmd(line_with(fault) .. 'substitute/ > / >= /')
  eventually('the mark goes', function()
    return not heat_of(line_with('head_ >= ')) and #vim.fn.getqflist() == 4
  end)
end)

step('all clears when the tests pass', function()
  vim.cmd('Culprit run')
  eventually('nothing is left', function()
    return require('culprit').status() == 'Culprit: 7 tests pass'
      and vim.tbl_isempty(highlights())
      and #diagnostics() + #vim.fn.getqflist() == 0
      and not screen():find('Run by', 1, true)
  end)
end)

step('in watch mode a write reruns the tests', function()
  vim.cmd('Culprit watch')
  vim.cmd(line_with('head_ >= ') .. 'substitute/ >= / > /')
  vim.cmd.write()
  eventually('the mark returns', function()
    return heat_of(line_with(fault)) == 'CulpritHigh'
  end)
end)

step('checkhealth and the help file work', function()
  vim.cmd.checkhealth('culprit')
  see('2 of 7 tests fail')
  assert(not text_of():find('ERROR'), text_of())
  vim.lsp.config('culprit', { cmd = { 'no-such-culprit', 'lsp' } })
  vim.cmd.checkhealth('culprit')
  see('no-such-culprit was not found')

  local help = vim.fn.readblob(vim.api.nvim_get_runtime_file('doc/culprit.txt', false)[1])
  for _, name in ipairs(vim.fn.getcompletion('Culprit ', 'cmdline')) do
    assert(help:find('*:Culprit-' .. name .. '*', 1, true), name)
    assert(require('culprit')[name], name)
  end
end)

vim.cmd('qall!')
