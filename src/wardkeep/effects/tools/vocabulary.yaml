# How to read a tool that no table names. Names are split into words; plurals count as their singular.

# The first verb in a name gives its action.
verbs:
  read: [get, read, fetch, show, view, describe, lookup, retrieve, search, find, query, check, inspect, count, cat,
         analyze, analyse, summarize, summarise, explain, compare, diff, validate, verify, preview, calculate, compute,
         estimate, extract, parse, scrape, crawl, browse, resolve, translate, recommend, suggest, detect, lint, recall,
         peek, tail, head, select, watch, discover, explore, predict, classify, whoami, load, research,
         identify, examine, locate, random, assert, blame, geocode, diagnose, whois, transcribe, measure,
         simulate, reveal, decrypt, introspect, autocomplete, visualize, rerank]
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
           alter, migrate, rotate, rewrite, revert, rollback, optimize, customize, switch, annotate,
           unpin, unstar, unassign, reopen, snooze, mute, unmute, acknowledge, unarchive, reorder,
           skip, crop, compress, reschedule, activate, deactivate, suspend, scale, upgrade, reboot, shutdown,
           unlock, disarm, void, finalize, capture, trigger, join]
  move: [move, mv]
  copy: [copy, cp]
  delete: [delete, remove, rm, rmdir, destroy, drop, purge, wipe, erase, terminate, clear, reset, revoke, trash, unlink,
           kill, flush, prune, uninstall, deprovision, shred, del, expunge, evict, drain, decommission, teardown, nuke,
           discard, ban, kick, empty]
  run: [run, exec, execute, eval, evaluate, invoke, call, spawn]
  send: [send, reply, forward, notify, broadcast, invite, tweet, retweet, share, resend, announce, escalate, dial]
  spend: [pay, buy, sell, purchase, transfer, withdraw, rent, provision, swap, donate, liquidate, redeem]
  publish: [publish, deploy, redeploy, unpublish, promote]
  merge: [merge]
  browse: [navigate, goto, scroll, hover, screenshot]
  act: [click, fill, press, drag, tap]

# Words that are nouns as often as verbs. They count only in a name that has none of the verbs above.
weak_verbs:
  read: [info, status, detail, history, log, stats, schema, summary, forecast, weather, news, docs, quote, metadata,
         statistics, analysis, overview, ranking, leaderboard, trending, documentation, meta, diff, replies, directions,
         information, metric, insight, trend, holdings, headline, transcript, ask, reason]
  run: [shell, bash, terminal, command, sql, python, repl, test]
  send: [email, mail, sms, dm, post]
  spend: [refund, charge, trade, order, book, subscribe, mint, stake, bid]
  publish: [release]
  change: [comment, draft, tag, label, place, launch, schedule, track, pin, star, react, fork, split, highlight]

# Verbs that name a read as often as a write: `open_issue`, `resolve_thread`. The description settles it.
vague_verbs: [open, play, build, generate, convert, render, draw, format, new, resolve, check, watch, select, load,
              sync, capture, optimize, ask]

# Never nouns, so at the end of a name they outweigh an earlier verb: `search_index_create`.
closing_verbs: [create, add, insert, upsert, modify, rename, send, publish]

# Done to a message, these only tidy the user's own mailbox.
filing_verbs: [mark, archive, modify, label, move, star, pin, snooze, dismiss]

# Weak verbs that rule when they come first, as in `post_status`. Otherwise the last one does, as in `order_status`.
leading_verbs: [post, place, launch, refund, charge, book, email, release]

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

# What a server is for, by a word in its name. It counts only where the tool's own name says too little.
servers:
  # They only look things up.
  reference: [maps, arxiv, wikipedia, pubmed, firecrawl, exa, tavily, brave, perplexity, deepwiki, whois]
  # They hold the user's own documents, drawings and music, so a change there harms nobody else.
  workbench: [figma, canva, excalidraw, miro, blender, unity, obsidian, notion, logseq, todoist, anki, spotify, ableton,
              excel, sheets, word, ppt, powerpoint, serena, jetbrains]
  secrets: [password, onepassword, bitwarden, lastpass, keepass, doppler, infisical]
  # Beside a repository, their paths are in that repository.
  forge: [github, gitlab, gitea, forgejo, bitbucket]

# These switch things on and off, or give and take rights. Only an annotation can vouch for a tool that does so.
weighty_verbs: [enable, disable, toggle, stop, restart, reboot, shutdown, suspend, activate, deactivate, grant, approve,
                reject, cancel, void, finalize, submit, install, migrate, rotate, rollback, revert, restore, scale, upgrade,
                unlock, disarm, trigger, push, checkout, configure, truncate, overwrite]

# After `get` or `show`, these are nouns: `get_reset_link`.
noun_like_verbs: [reset, drop, trash, clear, flush, kill, ban, kick, empty, drain, discard]

# Before `status` or `history`, these may be nouns too: `deploy_status`. The description settles it.
events: [deploy, transfer, purchase, swap, merge, publish]

# To take one of the trifles away with one of these verbs loses nothing that is hard to put back.
tidying_verbs: [remove, clear, reset, unlink]
trifles: [label, reaction, assignee, reviewer, watcher, star, cart, filter, selection, highlight, formatting, background,
          zoom, viewport, watchlist, wishlist, favorite, playlist, cell, pdf]

# A tool whose name has one of these may well work on a file, or on a part of one.
files: [file, folder, directory, dir, path, note, document, paragraph, line, slide, worksheet, sheet, range, cell, image]

# What a description, or the description of a switch that is on, may own up to, beyond a plain "and deletes the…".
admissions:
  send:
    - \b(sends?|sending|delivers?|dispatch(es)?|triggers?)\b[^.]{0,40}\b(e-?mails?|sms|texts?|messages?|notifications?|invit(e|ation)s?|newsletter)\b
    - \b(e-?mails|texts|notifies|pages|phones) (the|all|every|each|them)\b
    - \b(is|are|be|gets?) (e-?mailed|paged|sent to)\b
    - \b(notified|receives?|informed) (\w+ ){0,2}(by|via) (e-?mail|sms|text message)\b(?! address)
    - \bplaces? an? (\w+ )?call\b
  publish:
    - \b(publishes|deploys)\b
    - \b(makes?|making|becomes?|goes|takes?)\b[^.]{0,30}\b(public|publicly|live)\b(?! (key|api|data))
    - \b(visible|accessible|available) to (anyone|everyone)\b|\banyone with the link\b|\byour followers\b
  spend:
    - \b(charges|debits|bills|refunds|pays) (the|a|an|your|their|with|for)\b|\b(is|are|be) (charged|billed|debited)\b
    - \bincurs?\b[^.]{0,30}\b(costs?|charges?|fees?)|\breal (money|funds)\b|\bbilled (per|by|hourly)\b|[$€£]\d
    - \b(transfers?|moves?|sends?) (\w+ )?(money|funds)\b|\b(places?|completes?) (an?|the) (\w+ ){0,2}(order|purchase)\b
  delete:
    - \bpermanently (delet|remov|eras|destroy)|\b(delet|remov|eras|destroy)\w+ permanently
    - \b(deletes|deleting|erases|erasing|wipes|destroys|drops|purges|discards)\b
    - \b(is|are|be) (deleted|removed|erased|lost|wiped|destroyed|dropped)\b

# How a tool that hands a secret to the model is named, and described.
shown_secrets:
  named:
    - \b(get|read|retrieve|fetch|show|access|reveal|decrypt|export|print) (\w+ ){0,2}(secret|password|credential|(api|private|secret|access) key|(access|auth|api|bearer|refresh) token|connection (string|uri)|kubeconfig|mnemonic|seed phrase)s?( value| version)?$
    - \b(secret|password|credential)s? (get|read|show|reveal)$
    - \b(get|print|dump) (env|env vars|environment variables)$
  named_in_cloud:
    - \b(get|list|read) (\w+ )?(variables|env vars|environment variables|config vars|api keys)$
  described:
    - \b(decrypted|plaintext (secret|password|key|value)|secret's value|value of an? secret)\b
    - \b(returns?|reveals?|retrieves?|gets?|prints?|reads?|fetch(es)?|shows?|looks? up|including)\b[^.]{0,40}\b(passwords?|secrets?|credentials?|private keys?|api keys?|access tokens?)(,| and | for | of | from | values?\b| ?\.|$)

# A tool that makes one of these things, and is given no place to keep it, only hands it back.
makers: [generate, convert, render, draw, build, format]
renderings: [chart, diagram, graph, map, mindmap, plot, random, uuid, time, timezone, date, unit, color, markdown, html,
             json, text, summary, snippet]

# Words that count only where they open a description.
described_verbs:
  read: [return, provide, indicate, tell, choose, determine, display, measure, obtain, multiply, divide, subtract,
         encode, decode, hash, roll, look, answer, report, give,
         current, latest, historical, information, detail, overview, summary]
  change: [split, pin, star, highlight, log, track]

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
                              acl, firewall, dns, key, token, rule, protection, visibility, forwarding, sharing, shared, mfa,
                              certificate, iam, access]}
  - {action: change, words: [draft]}
  - {action: spend, words: [refund, payment, charge, order, invoice, subscription, payout, transfer, transaction, trade,
                            booking, purchase, instance, pod, gpu, droplet, vm, cluster, reservation, withdrawal, dispute,
                            coupon, discount, credit, bill, wire, gift]}
  - {action: change, words: [comment, review, issue, ticket, reaction]}
  - {action: send, words: [message, email, mail, sms, dm, tweet, invitation, notification, invite, call, campaign,
                           newsletter, broadcast]}
  - {action: publish, words: [release, deployment, post]}
  - {action: change, words: [note, page, task, todo, label, tag, branch, pull, pr, card, entity, relation, observation,
                             memory, bookmark, reaction, document, doc, paragraph, heading, sheet, worksheet, cell,
                             slide, chart, diagram, folder, directory, milestone, git, reminder, mindmap,
                             children, worklog, epic, subtask]}
  - {action: nothing, words: [tests, sim, simulator]}
  - action: change
    is_everyday: true
    words: [project, item, record, row, entry, event, contact, lead, company, deal, board, list, column, section, story,
            sprint, cycle, initiative, goal, checklist, dashboard, annotation, panel, presentation, spreadsheet, workbook,
            shape, text, image, picture, canvas, frame, layer, component, style, theme, template, snippet, playlist,
            playback, track, song, cart, watchlist, flashcard, deck, journal, recipe, workout, timer, pdf, formula, range,
            block, attachment, assignee, reviewer, category, embedding, vector, thought, scene, material, file,
            customer, conversation, deeplink]

# Changing one of these can shut people out or take a service down, so no description vouches for it.
weighty_objects: [user, member, account, owner, domain, config, configuration, setting, env, environment, variable, flag,
                  service, server, database, bucket, network, stack, pipeline, workflow, job, lock, door, alarm, price,
                  billing, budget, quota, replica, function, schema, migration, security, route, device, container,
                  incident, position, wallet, loan, payroll, plan, bid, ad, signature, channel, car, vehicle]

# Words that say what sort of tool it is.
sorts:
  shell: [shell, bash, sh, zsh, terminal, powershell, command, cmd, process, exec, script]
  database: [sql, db, database, postgres, postgresql, pg, mysql, mariadb, sqlite, duckdb, clickhouse, snowflake,
             bigquery, mongo, mongodb, redis, supabase, table, collection]
  browser: [browser, playwright, puppeteer, chrome, selenium, devtools]
  python: [python, py, jupyter, ipython, ide]
  javascript: [javascript, js, node, nodejs]
  cloud: [aws, awslabs, gcp, gcloud, azure, cloudflare, kubernetes, kubectl, helm, terraform, pulumi, vercel, netlify,
          heroku, k8s, digitalocean, hetzner, railway, fly, firebase, supabase, neon, atlas, argocd]
  machine: [kubernetes, kubectl, k8s, openshift, pod, ssh, remote, adb, vm]
  container: [docker, podman]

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
  verb: [action, operation, op, operation_name, add_label_ids, verb, subcommand]
  content: [content, contents, text, file_text, data, body, code_edit]
  recipient: [to, cc, bcc, recipient, recipients, email, channel, channel_id, chat_id, phone, phone_number, payee,
              to_address, to_account, customer, customer_id]
  amount: [amount, amount_cents, total, price, quantity, qty, value]
  unit: [currency, symbol, asset]
  identifier: ["*id", "*ids", name, "*number", key, table, collection, namespace, resource]
  container: [owner, repo, repository, bucket, project_id, drive_id]
  host: [host, hostname, connection_string, dsn, database_url]
  dry_run: [dry_run, dryrun]

# Arguments that, when set, make more of a change than the tool's name says. `server:name` holds on that server.
telling_arguments:
  send: [attendees, invitees, guests, send_email, send_sms, send_invite, send_invites, send_notification,
         send_notifications, send_now, notify_customer, send_updates=all]
  publish: [public, is_public, make_public, publish, published, status=publish, status=published, status=live,
            visibility=public]
  spend: [confirm_cost_id, payment_method, payment_method_id]
  delete: [in_trash, trashed, deleted, is_deleted, delete, permanent, permanently, purge, hard_delete, delete_existing,
           drop_existing, drop_target, allow_deleting_content, erase_content, status=deleted, status=trash, $out,
           mode=replace, mode=truncate, if_exists=replace, notion:archived]
