-- agentc for Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.

vim.filetype.add({ extension = { agent = "agentc" } })

vim.api.nvim_create_autocmd("FileType", {
  pattern = "agentc",
  callback = function()
    vim.bo.commentstring = "// %s"
    vim.bo.comments = ":///,://"
    vim.bo.expandtab = true
    vim.bo.shiftwidth = 2
  end,
})

vim.lsp.config("agentc", {
  cmd = { "agentc", "lsp" },
  filetypes = { "agentc" },
  root_markers = { ".git" },
  -- Verdicts are code lenses. Neovim 0.11 asks for them only when told to.
  on_attach = function(_, buffer)
    if vim.lsp.codelens.enable then
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    else
      vim.api.nvim_create_autocmd({ "CursorHold", "DiagnosticChanged", "InsertLeave" }, {
        buffer = buffer,
        callback = function()
          vim.lsp.codelens.refresh({ bufnr = buffer })
        end,
      })
    end
  end,
})
vim.lsp.enable("agentc")
