-- Works on a file through Neovim's own client. editors/test runs it, in an empty folder.

local function expect(what, probe, wanted)
  local found
  local arrived = vim.wait(60000, function()
    found = probe()
    return vim.deep_equal(found, wanted)
  end, 20)
  assert(arrived, ("%s: expected %s, found %s"):format(what, vim.inspect(wanted), vim.inspect(found)))
end

local function line(number)
  return function()
    return vim.fn.getline(number)
  end
end

local function marked()
  return vim.tbl_map(function(found)
    return vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
  end, vim.diagnostic.get(0))
end

local function ask(method)
  local answers = vim.lsp.buf_request_sync(0, method, vim.lsp.util.make_position_params(0, "utf-16"), 60000)
  return select(2, next(answers)).result
end

local function run()
  vim.fn.writefile({ "!Macro CLEAR r", "MOV r, RZ", "!EndMacro" }, "macros.inc")
  vim.fn.writefile({
    '!Include "macros.inc"',
    "!Kernel k",
    "CLEAR R2",
    "/* é😀 */ LD R0_xvalue [R2_xaddr]",
    "/* é😀 */ FFAM R1, R0_xvalue, R2, R2",
    "EXIT",
    "!EndKernel",
  }, "kernel.s")
  vim.cmd("edit kernel.s")
  expect("diagnostics", marked, { "FFAM" })

  vim.ui.select = function(items, _, choose)
    choose(items[1], 1)
  end
  vim.fn.search("FFAM")
  vim.lsp.buf.code_action()
  expect("quick fix", line(5), "/* é😀 */ FFMA R1, R0_xvalue, R2, R2")
  expect("diagnostics after the fix", marked, {})

  vim.fn.search("xvalue")
  vim.lsp.buf.rename("R0_y")
  expect("rename", line(4), "/* é😀 */ LD R0_y [R2_xaddr]")

  vim.fn.search("LD", "b")
  assert(ask("textDocument/hover").contents.value:find("8000000000201c85"), "hover shows no word")
  vim.fn.search("R2, R2")
  assert(ask("textDocument/completion")[1].label == "R0_y", "the annotation is not offered")

  if vim.lsp.inlay_hint then
    expect("inlay hints", function()
      return vim.tbl_map(function(hint)
        return hint.inlay_hint.label
      end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
    end, { "0x0000", "0x0008", "0x0010", "0x0018" })
  end

  vim.fn.cursor(3, 1)
  vim.lsp.buf.definition()
  expect("definition", line("."), "!Macro CLEAR r")
end

local passed, failure = pcall(run)
io.stdout:write(("Neovim 0.%d: %s\n"):format(vim.version().minor, passed and "ok" or failure))
vim.cmd(passed and "qall!" or "cquit")
