# For each language: its files' extensions, the labels of its fenced blocks, and the programs that run it.

shell:
  extensions: [sh, bash, zsh, ksh, command]
  fences: [sh, bash, zsh, shell, console, shell-session, terminal]
  programs: [sh, bash, zsh, dash, ksh]
python:
  extensions: [py, pyw]
  fences: [py, python, python3]
  programs: [python, py, uv]
javascript:
  extensions: [js, mjs, cjs, jsx, ts, mts, cts, tsx]
  fences: [js, mjs, cjs, javascript, node, ts, mts, typescript]
  programs: [node, bun, deno, tsx, ts-node]
windows:
  extensions: [ps1, psm1, bat, cmd]
  fences: [ps1, powershell, pwsh, bat, batch, cmd]
  programs: [pwsh, powershell, cmd]
# Scripts, sources that can be run in one step, and compiled code.
other:
  extensions: [rb, pl, pm, php, lua, fish, applescript, scpt, vbs, wsf, hta, r, jl, tcl, groovy, go, rs, swift, nu, ipynb,
               pyc, pyo, pyd, so, dylib, dll, exe, msi, node, wasm, jar, class, dmg, pkg, deb, rpm, appimage]
  fences: [rb, ruby, pl, perl, php, lua, fish, applescript]
  programs: [ruby, perl, php, lua, fish, osascript, rscript, julia, tclsh]
