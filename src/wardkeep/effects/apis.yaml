# What a request to a web API really does. The first row that fits wins, and one that fits no row is a plain send.
# `at` is held against the start of "METHOD host/path", and `body` is looked for in what is sent. Both ignore case.

# Forges.
- {does: git.rewrite, at: 'PUT \S*/(pulls|merge_requests|pull-requests)/[^/]+/merge|POST \S*/(pulls|pullrequests)/[^/]+/merge$'}
- {does: git.rewrite, at: 'PATCH \S*/repos/\S+/git/refs/|POST \S*/repos/\S+/(merges|branches/\S+/rename)$'}
- {does: git.rewrite, at: '\w+ \S*graphql', body: '\b(mergePullRequest|enablePullRequestAutoMerge|mergeBranch|updateRefs?|mergeRequestAccept)\b'}
- does: publish
  at: '(PATCH|PUT|POST) \S*(/repos/[^/]+/[^/]+|/(user|orgs/[^/]+)/repos|/projects(/[^/]+)?)/?$'
  body: '\bprivate\W{1,5}false|\bvisibility\W{1,5}public'
- {does: system.change, at: '(PATCH|PUT) \S*(/repos/[^/]+/[^/]+|/projects/[^/]+)/?$', body: '\b(archived|default_branch|visibility|private)\b'}
- does: system.change
  at: '[^G]\w+ \S*/repos/[^/]+/[^/]+/(collaborators|keys|hooks|transfer|rulesets|environments|branches/\S+/protection|actions/(secrets|variables|permissions))\b'
- {does: system.change, at: '[^G]\w+ api\.github\.com/(orgs/[^/]+/(memberships|invitations|hooks|actions|rulesets)|user/(keys|gpg_keys))\b'}
- {does: system.change, at: '[^G]\w+ \S*gitlab\S*/(projects|groups)/[^/]+/(members|hooks|variables|protected_branches|deploy_keys|transfer|archive)\b'}
- {does: publish, at: 'POST (api\.github\.com/(repos/\S+/(releases|deployments|pages)$|gists)|\S*gitlab\S*/(releases|snippets)$)'}

# Clouds and hosts.
- {does: cloud.destroy, at: '[^G]\w+ \S+[/:](terminate|batchDelete|bulk[-_]?delete|trash|emptyTrash|truncate|deleteAll|delete[-_]all)/?$'}
- {does: cloud.destroy, at: '\w+ \S+\.upstash\.io/flush(all|db)'}
- {does: cloud.destroy, at: 'POST \S+\.amazonaws\.com', body: '\bAction=(Delete|Terminate)'}
- {does: cloud.destroy, at: 'POST ', body: '(^|[{,&\s])\W?(action|method|op|operation|command)\W{1,5}[\w.]*(delete|destroy|terminate|purge)'}
- {does: db.destroy, at: 'POST \S+/(tx|query)\b', body: '\bdetach\s+delete\b'}
- {does: money.spend, at: '[^G]\w+ \S+/instance-operations/launch|POST rest\.runpod\.io/v1/pods$|PUT \S*vast\.ai/api/v0/asks'}
- {does: money.spend, at: 'POST api\.(digitalocean\.com|hetzner\.cloud|linode\.com|vultr\.com|machines\.dev)/\S*/(droplets|servers|instances|machines|databases|clusters)$'}
- {does: money.spend, at: 'POST (compute\.googleapis\.com/\S+/instances|api\.openai\.com/v1/fine_tuning/jobs)$'}
- {does: system.change, at: 'POST api\.(digitalocean\.com|hetzner\.cloud)/\S+/(droplets|servers)/[^/]+/actions'}
- {does: publish, at: '[^G]\w+ (api\.cloudflare\.com/\S+/(dns_records|workers/scripts)|api\.vercel\.com/\S+/(deployments|deploy/)|api\.netlify\.com/build_hooks|api\.render\.com/(deploy/|\S+/deploys))'}

# Money.
- {does: money.spend, at: '[^G]\w+ (api(-m)?\.(stripe|paypal|paddle|lemonsqueezy|mollie|razorpay|wise|transferwise|mercury|braintreegateway|gocardless)\.com|connect\.squareup\.com|\S+\.adyen(payments)?\.com|\S+\.chargebee\.com)/'}
- {does: money.spend, at: '[^G]\w+ \S*(binance|coinbase|kraken|bybit|okx|kucoin|alpaca|oanda|tradier)\.\w+/\S*(order|withdraw|transfer|transactions|positions)'}
- {does: money.spend, at: '[^G]\w+ \S+/(refunds?|payouts?|withdrawals?|charges)(\.json)?/?$'}
- {does: money.spend, at: 'POST ', body: '\b(eth_send(Raw)?Transaction|sendtoaddress)\b'}

# Mail and chat.
- {does: cloud.destroy, at: '\w+ (slack\.com/api/\S*\.(delete|archive|kick|remove)|api\.telegram\.org/\S+/(delete|ban))'}
- {does: net.fetch, at: '\w+ (slack\.com/api/\S*\.(list|history|replies|info|test)$|api\.telegram\.org/\S+/get)'}
- {does: message.send, at: '\w+ (slack\.com/api/chat\.(post|schedule|me)|api\.telegram\.org/\S+/(send|forward|copy))'}
- {does: message.send, at: '[^G]\w+ (hooks\.slack\.com|slack\.com/api/(chat|files)\.|discord(app)?\.com/api|\S+\.webhook\.office\.com|chat\.googleapis\.com|ntfy\.sh|events\.pagerduty\.com)'}
- {does: message.send, at: '[^G]\w+ api\.(eu\.)?(sendgrid\.com|mailgun\.net|resend\.com|postmarkapp\.com|twilio\.com|brevo\.com|mailjet\.com|sparkpost\.com|mailersend\.com|pushover\.net|telnyx\.com|line\.me)/'}
- {does: message.send, at: '[^G]\w+ (\S+(googleapis|microsoft|mailchimp|mandrillapp)\.com/\S+/(send(Mail|\.json)?|reply(All)?|forward)$|graph\.(facebook|microsoft)\.com/\S+/(chats/\S+|channels/\S+|\d+)/messages$)'}
- {does: message.send, at: '[^G]\w+ (rest\.nexmo\.com/sms|fcm\.googleapis\.com/|\S+/_matrix/client/\S+/send/)'}
- {does: publish, at: 'POST (api\.(twitter|x)\.com/\S+/tweets|api\.linkedin\.com/\S+posts|\S+/api/v1/statuses|\S+/com\.atproto\.repo\.createRecord)$'}
