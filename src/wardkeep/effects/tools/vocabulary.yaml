# How to read a tool that no table names. Names are split into words; plurals count as their singular.

# The first verb in a name gives its action.
verbs:
  read: [get, read, fetch, show, view, describe, lookup, retrieve, search, find, query, check, inspect, count, cat,
         analyze, analyse, summarize, summarise, explain, compare, diff, validate, verify, preview, calculate, compute,
         estimate, extract, parse, scrape, crawl, browse, resolve, translate, recommend, suggest, detect, lint, recall,
         peek, tail, head, select, watch, discover, explore, predict, classify, whoami, load, research,
         identify, examine, locate, random, assert, blame, geocode]
  list: [list, ls, stat, tree, glob, exists]
  search: [grep, ripgrep]
  nothing: [echo, ping, think, sequentialthinking, wait, sleep, help, noop]
  write: [write, save, overwrite, export, dump, truncate]
  edit: [edit, replace, modify, patch, apply, format, reformat]
  append: [append, mkdir, touch]
  change: [create, add, update, set, put, insert, upsert, upload, assign, mark, rename, attach, link, store, record,
           generate, convert, render, draw, make, import, sync, toggle, enable, disable, start, stop, open, close,
           cancel, archive, restore, change, configure, register, submit, approve, reject, grant, install, restart,
           commit, push, checkout, init, clone, manage, remember, pause, resume, play, complete, download, build, new, renew,
           duplicate, resize, protect, unprotect, initialize, populate, adjust, dismiss, unsubscribe, transition,
           alter, migrate, rotate, rewrite, revert, rollback]
  move: [move, mv]
  copy: [copy, cp]
  delete: [delete, remove, rm, rmdir, destroy, drop, purge, wipe, erase, terminate, clear, reset, revoke, trash, unlink,
           kill, flush, prune, uninstall, deprovision, shred]
  run: [run, exec, execute, eval, evaluate, invoke, call, spawn]
  send: [send, reply, forward, notify, broadcast, invite, tweet, retweet, share]
  spend: [pay, buy, sell, purchase, transfer, withdraw, rent, provision, swap, donate]
  publish: [publish, deploy]
  merge: [merge]
  browse: [navigate, goto, scroll, hover, screenshot]
  act: [click, fill, press, drag, tap]

# Words that are nouns as often as verbs. They count only in a name that has none of the verbs above.
weak_verbs:
  read: [info, status, detail, history, log, stats, schema, summary, forecast, weather, news, docs, quote, metadata,
         statistics, analysis, overview, ranking, leaderboard, trending, documentation, meta, diff, replies, directions]
  run: [shell, bash, terminal, command, sql, python, repl, test]
  send: [email, mail, sms, dm, post]
  spend: [refund, charge, trade, order, book, subscribe]
  publish: [release]
  change: [comment, draft, tag, label, place, launch, schedule]

# Verbs that name a read as often as a write: `open_issue`, `resolve_thread`. The description settles it.
vague_verbs: [open, play, build, generate, convert, render, draw, format, new, resolve, check, watch, select, load]

# Never nouns, so at the end of a name they outweigh an earlier verb: `search_index_create`.
closing_verbs: [create, add, insert, upsert, modify, rename, send, publish]

# Done to a message, these only tidy the user's own mailbox.
filing_verbs: [mark, archive, modify, label]

# Weak verbs that rule when they come first, as in `post_status`. Otherwise the last one does, as in `order_status`.
leading_verbs: [post, place, launch, refund]

# After one of these, a draft is a draft no longer.
finishing_verbs: [complete, submit, approve]

# They leave a file here, and change nothing there.
fetching_verbs: [download]

# At the end of a browser tool's name, these only move between pages.
browsing_words: [back, forward]

# To post one of these is to change a page, not to send a message.
remarks: [comment, review]

# `run_instances` rents them; `exec_in_pod` uses one that is there.
using_verbs: [exec]

# A searcher searches, but these do much more than browse and compute.
not_doers: [browser, computer]

# A tool that makes one of these things, and is given no place to keep it, only hands it back.
makers: [generate, convert, render, draw, build, format]
renderings: [chart, diagram, graph, map, mindmap, plot, random, uuid, time, timezone, date, unit, color, markdown, html,
             json, text, summary, snippet]

# Verbs that are found in descriptions only.
described_verbs:
  read: [return, provide, indicate, tell, choose, determine, display, measure, obtain]

# Chinese has no spaces, so these are looked for within a description's first sentence.
unspaced_verbs:
  read: [获取, 查询, 搜索, 检索, 列出, 读取, 查看, 查找, 分析, 计算, 推荐, 解析]
  change: [创建, 新建, 添加, 插入, 更新, 修改, 设置, 保存, 写入, 上传, 下载, 复制, 替换, 提交, 取消, 安装]
  run: [执行, 运行]
  send: [发送]
  publish: [发布, 部署]
  spend: [支付, 购买, 转账, 下单]
  delete: [删除, 清空, 移除]

# What a tool that changes, runs or merges something does, going by its object. The first row that matches wins.
objects:
  - {action: unknown, words: [permission, role, policy, secret, password, credential, webhook, collaborator, admin,
                              acl, firewall, dns, key, token, rule, protection, visibility]}
  - {action: change, words: [draft]}
  - {action: spend, words: [refund, payment, charge, order, invoice, subscription, payout, transfer, transaction, trade,
                            booking, purchase, instance, pod, gpu, droplet, vm, cluster]}
  - {action: change, words: [comment, review, issue, ticket]}
  - {action: send, words: [message, email, mail, sms, dm, tweet, invitation, notification]}
  - {action: publish, words: [release, deployment, post]}
  - {action: change, words: [note, page, task, todo, label, tag, branch, pull, pr, card, entity, relation, observation,
                             memory, bookmark, reaction, document, doc, paragraph, heading, sheet, worksheet, cell,
                             slide, chart, diagram, folder, directory, milestone, git, reminder, mindmap,
                             children, worklog, epic, subtask]}
  - {action: nothing, words: [tests, sim, simulator]}

# Words that say what sort of tool it is.
sorts:
  shell: [shell, bash, sh, zsh, terminal, powershell, command, cmd, process, exec, script]
  database: [sql, db, database, postgres, postgresql, pg, mysql, mariadb, sqlite, duckdb, clickhouse, snowflake,
             bigquery, mongo, mongodb, redis, supabase, table, collection]
  browser: [browser, playwright, puppeteer, chrome, selenium, devtools]
  python: [python, py, jupyter, ipython, ide]
  javascript: [javascript, js, node, nodejs]
  cloud: [aws, awslabs, gcp, gcloud, azure, cloudflare, kubernetes, kubectl, helm, terraform, pulumi, vercel, netlify,
          heroku]

# What an argument holds, by its whole name or, where a leading * says so, by its last word.
arguments:
  shell: [command, cmd, commands, command_line, commandline, shell_command, cli_command, script]
  words: [args, argv]
  code: [code]
  sql: [sql, statement, statements, sql_query, sql_statement, sql_statements]
  query: [query, queries]
  cwd: [cwd, workdir, working_directory, working_dir]
  source: [source, src, source_path, source_file, old_path, from_path]
  destination: [destination, dest, dst, destination_path, dest_path, new_path, to_path, target_path]
  output: [output, output_path, output_file, output_dir, output_directory, output_filename, out, outfile, save_path,
           save_to, download_path, export_path]
  path: ["*path", "*paths", "*file", "*files", "*filepath", "*filename", "*dir", "*directory", "*folder", file_name,
         attachment, attachments, include]
  url: ["*url", "*urls", "*uri", "*uris", endpoint, href]
  method: [method, http_method]
  verb: [action, operation, op, operation_name, add_label_ids]
  content: [content, contents, text, file_text, data, body, code_edit]
  recipient: [to, cc, bcc, recipient, recipients, email, channel, channel_id, chat_id, phone, phone_number, payee,
              to_address, to_account, customer, customer_id]
  amount: [amount, amount_cents, total, price, quantity, qty, value]
  unit: [currency, symbol, asset]
  identifier: ["*id", "*ids", name, "*number", key, table, collection, namespace, resource]
  container: [owner, repo, repository, bucket, project_id, drive_id]
  host: [host, hostname, connection_string, dsn, database_url]
  dry_run: [dry_run, dryrun]

# Arguments that, when set, make more of a change than the tool's name says.
telling_arguments:
  send: [attendees, invitees, guests]
  publish: [public, publish, published, status=publish, status=published, visibility=public]
  spend: [confirm_cost_id]
  delete: [in_trash, trashed, deleted, is_deleted, $out]
