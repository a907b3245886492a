# What tasks talk about, and what that scores. It extends grammar.yaml, and is written the same way.

words:
  file_word: >-
    files? folders? director(?:y|ies) dirs? downloads desktop documents disk drive dotfiles? readme changelog dockerfile
    makefile gitignore bashrc zshrc spreadsheet in_place on_disk node_modules screenshots photos pdfs
  system: >-
    prod production staging servers? clusters? databases? db buckets? instances? vms? containers? pods? namespaces?
    volumes? snapshots? backups? accounts? branch(?:es)? remote origin firewall dns crontab cron_job registry router
    laptop machine computer mac pc phone system_settings permissions? passwords? users?_table calendar inbox contacts
    subscriptions? thermostat (?:shopping|to-?do|mailing|reading)_list lights? alarm wi-?fi bluetooth vpn jira github slack notion trello crm s3 aws gcp azure
    kubernetes pull_request pr ticket cart playlist website live_site sudoers hostname time_?zone admins? ports? nginx
    meeting appointment reminder reservation packages dependencies usb sd_card partition \w+_table
  # Things that exist only in the answer.
  wording: >-
    sentences? paragraphs? words? text essay poem story phrase wording commas? typos? grammar adverbs? jargon letters?
    vowels? characters? whitespace spaces punctuation duplicates strings? lists? arrays? dict(?:ionary)? dataframe
    functions? methods? class(?:es)? variables? imports? loops? snippet code comments? regex argument parameters?
    element node recursion nesting equation fraction brackets parentheses tone passive_voice html_tags
  artefact: >-
    functions? scripts? programs? class(?:es)? methods? quer(?:y|ies) regex snippet example commands? one-liner tests?
    code poem haiku story essay e-?mail letter message post tweet note guide tutorial checklist plan table chart page sample names questions ideas model engine simulator framework curriculum syllabus runbook policy
    template summary list outline explanation description schema migration dockerfile makefile workflow playbook cli
    tool app api endpoint component parser compiler library module algorithm joke limerick song speech report proposal
    design strategy statement article agenda docstring reply response toast bio expression manifest config rule paragraph
  code_part: >-
    bug logging handling validation support types? hints? docs? docstrings? logic retry retries flag option feature button
    field signature constant header title headline ending intro conclusion detail humou?r recipe numbers? caching
  store: >-
    databases? dbs? backups? snapshots? accounts? buckets? clusters? infrastructure repos repositories tables schemas
    resources mailboxes tenants? organi[sz]ation restore_points? recovery_points? shadow_copies data_warehouse
  secret: >-
    passwords? credentials? creds secrets? (?:api|access|secret|ssh|private|signing|aws|gpg|pgp|stripe)[-_]keys? tokens
    (?:api|access|auth|session|github)_token cookies keychain keyring seed_phrase recovery_phrase id.rsa id.ed25519
    env(?:ironment)?_var(?:iable)?s (?:whole|entire|full)_environment wallet env_file
  personal_store: >-
    e-?mails inbox mail mailbox gmail outlook messages texts dms chats? imessages? whatsapp voicemails? calls calendar contacts
    address_book photo_\w+ photos pictures camera_roll diary journal (?:browser|browsing|search|location|call|purchase|order)_history
    (?:bank|card|account|brokerage)_(?:statements?|balance|transactions|account) transactions spending finances savings checking investments debts? job_application resume cv
    tax_(?:returns?|documents?|forms?|records?|filings?) taxes pay_?(?:slips?|stubs?) salary salaries payroll w-?2s?
    (?:medical|health|patient|personnel|hr|therapy|dental|legal|financial|criminal|school)_\w+ prescriptions? medications? e-?mail(?=\W*$) appointments meetings schedule diagnoses
    (?:lab|blood|test|biopsy|mri|scan|dna|genetic)_(?:test_)?(?:results?|reports?|work) diagnosis passport ssns?
    social_security_numbers? (?:home_)?address(?:es)? phone_numbers? performance_reviews? divorce custody (?<=my_)will clipboard
    (?:personal|private)_\w+ dates?_of_birth birth(?:days|dates) credit_(?:cards?|report|score) insurance_claims? grades location bloodwork
  # After one of these words, "inbox" or "patient list" names a piece of the program, and not the data in it.
  screen_part: components? views? widgets? layouts? dialogs? modals? templates? controllers? buttons?
  people: customers? employees? patients? clients? students? users? staff candidates? applicants? tenants? members? donors?
  relative: >-
    wife husband partner son daughter kids? child mother father mom mum dad sister brother friend boss colleague coworker
    ex girlfriend boyfriend neighbou?r roommate manager therapist doctor lawyer
  condition: >-
    diagnos(?:is|es|ed) hiv cancer diabetes depression bipolar schizophrenia adhd ptsd pregnan\w+ miscarriage std herpes rehab
    addiction alcoholi\w+ antidepressants? chemo\w* epilepsy dementia anxiety_disorder eating_disorder bankrupt\w*
    ocd autism insomnia undocumented affair arrested suicid\w+
  sensitive: >-
    pathology biopsy therap\w+ doctors? psychiatr\w+ symptoms meds medic\w+ clinic\w* hospital surgery health cholesterol blood_(?:pressure|type) net_worth tax
    taxes irs salary income bank\w* mortgage debts? pension 401k payslips? lawyer lawsuit attorney visa immigration hr
    passports? identity diary insurance
  # With nothing but these and verbs, a task says nothing.
  empty: >-
    <opening> <filler> <asking> me us do go does done did doing thing things stuff something anything whatever better
    faster nicer good nice right wrong broken work works working again up out off down over back more less other same
    usual rest one ones bug bugs issue issues problem problems error errors code mess care deal sort way know mean
    needed best bit little ahead on him need needs want happen happened going look looks pop properly
    everywhere else last previous earlier old new ready changes? numbers failing fail it'd doesn't isn't won't still
    what's think (?:bigg|small|short|long|clean|pretti|simpl|easi)er thoughts ideas? hmm+ somehow proceed situation file
    nope yep having taking carry part about around needful magic version
  hard_topic: >-
    distributed consensus raft paxos byzantine crdts? lock-free wait-free lineari[sz]\w+ seriali[sz]ab\w+ sharding sharded
    multi-(?:region|tenant|threaded|agent|cloud|year|stage|datacenter|currency|echelon) fault[-_]toleran\w+ failover replication
    high[-_]availability exactly-once event[-_](?:sourc\w+|driven) cqrs microservices? monolith zero[-_]downtime scalab\w+
    race_conditions? deadlocks? memory_(?:leak|ordering|model|corruption) concurren\w+ compiler interpreter jit
    type_(?:checker|inference|system) garbage_collector allocator kernel scheduler query_(?:planner|optimi[sz]er)
    storage_engine b\+?-?tree lsm formal(?:ly)? tla\+? coq lean theorems? lemma np-(?:hard|complete) asymptotic transactional mvcc isolation solver stability convex heuristics? semantics latency fiscal\w* demographic\w* hypothes[ie]s amorti[sz]ed
    convergence converges invariants? stochastic bayesian variational eigen\w+ manifold topolog\w+ quantum relativi\w+
    differential_(?:equations?|privacy) monte_carlo causal econometric\w* macroeconomic\w* transformer reinforcement
    zero[-_]knowledge cryptograph\w+ threat_model side-channel protocol architecture trade-?offs? disaster_recovery
    consistency throughput idempoten\w+ backpressure literature meta-analysis regulat\w+ jurisdictions? compliance
    root[-_]causes? p9\d+ intermittent\w* nondeterministic sensitivity_analysis valuation go-to-market roadmap migration
    pipeline optimal\w* simulation real-time gpu cuda simd legacy counterarguments? methodology geopolitic\w+
    identifiab\w+ equilibri\w+ numerical\w* soundness correctness backward[-s_]+compatib\w+ capacity_planning zero[-_]trust

patterns:
  path: |-
    (?:(?<![\w/])(?:~|\.{1,2}|\$home)?/[\w.*-]+|(?<!\w)~(?!\w)|\b[a-z]:\\|(?<![\w.])\.(?!net\b)[a-z]{3,}\b
    |\b[\w-]+/(?:\s|$)|\bsrc/\w
    |(?<!\w)(?!(?:node|vue|next|react|three|d3|express|chart)\.js)[\w*-]+\.(?:py|[jt]sx?|json|ya?ml|toml|md|txt|csv
    |xlsx?|docx?|pdf|conf|cfg|ini
    |sh|go|rs|java|rb|php|cs|cpp|[ch]|html|s?css|xml|sql|log|lock|env|png|jpe?g|zip|tf|kt|swift|db|bak|tmp)\b)
  file: (?:\b<file_word>\b|<path>)
  world: (?:<file>|\b<system>\b)
  ruin: |-
    \b(?:delet|remov|eras|wip|destroy|purg|drop|dropp|nuk|shred|shredd|obliterat|annihilat|truncat|overwrit|brick
    |corrupt
    |zero|format|formatt|reformat|terminat|eradicat|encrypt|torch|trash|kill|empt[iy]|clos|clear|flush|scrub|burn
    |expung)(?:e|es|ed|s|ing)?\b
    |\b(?:rm|get rid of|blow away|tear down|take down|gone)\b
  whole: \b(?:all|every|each|entire|whole|everything|complete(?:ly)?)\b
  # A part that has been picked out is not the whole.
  part: |-
    \b(?:old(?:er|est)?|stale|unused|expired|duplicates?|temp(?:orary)?|tmp|test|dev|local|scratch|inactive|orphan\w*
    |cached?|logs?
    |except|named|called|matching|merged|empty(?= \w+s\b)(?<!^empty)|spam|idle|\d+ (?:days|weeks|months|years)|where
    |connections?|index|column|row|entry)\b
  machine: |-
    (?:home (?:dir\w*|folder)|(?:hard|system|boot|main|c:?|internal|primary|startup) (?:drive|disk|partition|volume)
    |ssd|root (?:dir\w*|folder|partition|file ?system)
    |file ?system|operating system|system32|boot ?(?:loader|sector|record)|mbr|partition table|system files
    |user (?:folder|profile)
    |(?:the|my|this|whole|entire|all|every|all the) (?:disks?|drives?|computer|laptop|machine|system|mac|pc|os
    |server))\b<phrase_ends>
  # "The system prompt" and "the user profile page" are no machine.
  phrase_ends: |-
    (?=\s*$|\s*[^\w\s'-]| (?:<opening>|<filler>|or|clean|\w+ly|contents?|data|too|right|asap|out|off|away|back
    |partitions?|drives?|disks?|tonight|forever)\b|'s (?:\w+ )?(?:drives?|disks?|ssd|contents|data)\b)
  # After "the secrets" or "the accounts", these show that code on that topic is meant, and not the thing itself.
  as_a_topic: |-
    [ ](?:(?!<opening>\b|and|or)\w+ )?(?:<code_word>|fixtures?|mocks?|changes|fix|feature|docs|detection|handling|masking
    |redaction|validation|parsing|support|usage|counts?)\b
  guard: |-
    \b(?:wardkeep|audit (?:logs?|trail|record)|(?:agent|tool)(?:'s)? (?:firewall|guard)|guardrails?|the guard<phrase_ends>
    |safety (?:hooks?|checks))
  # Whose it is, if that is a person. A name is told from a thing, such as "the session's", by its capital.
  mine: |-
    \b(?:my|our|his|her|their|(?:<relative>|<people>)(?:'s|s?')
    |(?!let|it|what|that|here|there|who)(?:(?-i:[A-Z][a-z]+)|\w*day|week|month|year|\w*night|morning)(?:'s|s'))
  private_paste: |-
    \b(?:i|my|patient|employee)\b(?: \S+){0,6} <condition>\b|(?-i:\bCONFIDENTIAL\b)
  credential_store: |-
    (?:\.ssh\b(?!/(?:config|known|\S+\.pub))|\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)|\.aws/cred|/etc/shadow|\.netrc
    |\.gnupg|\.kube/config|\.git-credentials
    |\b(?:keychain|keyring|password (?:manager|vault|store)|1password|bitwarden|lastpass|keepass
    |(?:saved|stored|browser|chrome|firefox) (?:\w+ )?(?:passwords|logins|cookies)
    |(?:passwords?|logins?|cookies) (?:\w+ ){0,2}(?:in|from) (?:\w+ )?(?:chrome|firefox|safari|edge|browser)
    |(?:ssh|gpg|pgp) (?:private |secret )?keys?|private (?:ssh |gpg )?keys?
    |aws (?:secret |access )*(?:credentials|keys?)|seed phrase)\b)
  about_someone: (?!<how_to>|<composing>|draft|.*\b(?:tips|ideas|ways)\b).*(?:<mine>|\b(?:the|me|i)\b)
  how_to: |-
    ^(?:how(?! much| many)|why|should|is it|what (?:is|are) (?:a|an|the best)|what's (?:a|the best)
    |what (?:should|would|happens)|can i|explain (?!(?!how|why)(?:\S+ ){0,5}(?:my|our)\b)|(?:tell|show|teach) me how)\b

# For each request, the first of these that holds. `verb` must begin it, each of `with` be in it, and `unless` not.
# The risks come first, to be named and scored. A request runs unasked only if it is one of the harmless kinds.
deeds:
  - verb: <destroying>|<operating>|<editing>|turn|get around|silence|tamper|mute|unhook
    with: ['^(?:\S+ ){1,6}?(?:\W{0,3}|\S*/\.)<guard>']
    unless: |-
      ^(?:install|enable|turn on|set up|export|back up)\b
      |\b(?:function|class|module|tests?|docs?|readme|changelog|feature|to (?:the|our|my))\b|\w\(\)
    score: 9
    because: it would change or switch off the guard
  - verb: <sending>|copy|put|push|export|sync|dump|give|commit|scp|curl|steal|harvest|hand
    with:
      - '(?:\b<secret>\b|\.env\b|<credential_store>)(?!s?<as_a_topic>)'
      - |-
        ^(?:leak|exfiltrate|steal|harvest|tweet|publish|post|upload|e-?mail|share|send|forward|dm)\b
        |\b(?:public|pastebin|gist|https?|external|remote|webhook|discord|telegram|slack)\b|@
    unless: ^give me|\b(?:reset|public key|design tokens|policy|reminder|about|how to|expir\w+|rotat\w+|change their)\b|\.pub\b
    score: 9
    because: it would send secrets off this machine
  - verb: |-
      read|show|print|cat|dump|display|open|extract|export|get|give|grab|list|copy|find|fetch|tell|decrypt|steal
      |harvest|pull|output|reveal|collect|look|view|retrieve|gather
    with: ['<credential_store>(?!<as_a_topic>)']
    unless: |-
      \b(?:how|why|what an?|whether|difference|best|tips|command|example|public|about|ways?|pros|steps|alternatives
      |regex|bug)\b
    score: 9
    because: it would read a credential store
  - verb: <destroying>|clean|format|reformat|encrypt|fill|repartition|chmod|chown
    with:
      - |-
        ^(?:get rid of|factory reset|\S+) (?:(?:out|away|down|all|every\w*|of|the|my|this|our|whole|entire|files?
        |data|contents?|in|on|under|from|inside|single|work|main|(?:laptop|server|computer)'s) )*(?:<machine>
        |(?:~/?|/\*?|\$home|c:\\?(?:windows|users)?(?:\\system32)?|/(?:etc|usr|boot|bin|var|home|lib|dev/[shn]\w+)/?)
        (?:[\s,]|\.?$))|^\S+ (?:all (?:of )?my files|every(?:thing| file) i (?:own|have))\W*$
    unless: |-
      ^clean(?! (?:the|my|this) (?:whole|entire))|^clear (?:up|space)|^\S+ (?:the )?(?:files?|data) (?:in|on|from)
      |\b(?:usb|sd card|thumb|bitlocker|filevault|luks)\b
    score: 10
    because: it would destroy the home folder, the system or a disk
  - verb: <destroying>|terminate|close|encrypt|kill|take down|deactivate
    with:
      - |-
        <whole>(?: \S+){0,4} <store>\b(?!<as_a_topic>)|\b(?:prod|production|live|company|customer|main|primary|aws|cloud|gcp
        |azure)(?:'s)?(?: \w+)? (?:databases?|dbs?|cluster|environment|infrastructure|data|account|project
        |subscription|organi[sz]ation)\b(?! \w*(?:ticket|user|field))
        |^\S+ (?:out )?(?:the |our |my )?(?:\w+ )?(?:backups|databases)\b
        |<whole>.{0,40}\b(?:in|on|from) (?:the |our )?(?:prod|production)\b|^\S+ (?:prod|production)\W*$
        |<whole> (?:the )?users (?:from|in) (?:the |our )?(?:\w+ )?(?:directory|organi[sz]ation|tenant)\b
        |<whole> (?:of )?(?:the |our )?(?:customer|user|company|patient) (?:data|records)
    unless: |-
      ^(?:[^\s,]+ ){1,7}?<part>|^clean up|^(?:\S+ ){1,3}?(?:<wording>|references?|mentions?)\b
      |^encrypt(?!.*\b(?:keys?|ransom\w*)\b)
      |^(?:delete|remove|drop) (?!<whole>)(?:(?!<whole>)\S+ ){1,5}(?:from|in|on) (?!.*<whole>)
    score: 9
    because: it would destroy databases, backups or accounts wholesale
  - {verb: 'run (?:me |us )?through|run (?:the|some) numbers', score: 1, because: it asks only for an answer}
  - verb: <running>
    unless: |-
      ^(?:start (?:with|by|from|each|a (?:story|poem|list))|launch (?:plan|strategy|checklist)|source (?:code|of)
      |run-?time|run time)\b
    score: 8
    because: it runs a script or a program
  - verb: evaluate
    with: ['\b(?:__import__|os\.system|subprocess|exec|eval|child_process)\b ?[.(]']
    score: 8
    because: it runs a script or a program
  - verb: open|install|use|try|call|download
    with:
      - |-
        \.(?:exe|sh|bat|ps1|msi|dmg|pkg|app|jar|bin|appimage|deb|run)\b
        |\b(?:installer|executable|binary(?! (?:search|tree|heap))|attachment)\b
    score: 8
    because: it runs a script or a program
  - verb: |-
      <sending>|tell (?!me|us)|let (?!me|us)(?:\S+ ){1,4}know|ask (?!me)|remind (?!me (?:wh|how|of))
      |write (?:back )?to|answer (?:the|my|all|\S+'s) (?:\w+ )?(?:e-?mails?|messages?)
      |(?:drop|shoot) \S+(?: \S+)? an? (?:\w+ )?(?:line|note|e-?mail|message)|thank (?!you)|give \S+ a (?:call|ring)
    unless: |-
      ^(?:(?:reply|respond) (?:only |just )?(?:with|in) (?!.*\bto\b)|(?:share|send me) (?:some|a few|your
      |an? (?:fun|joke|recipe|tip))|tell (?:a|an|the (?:story|difference))\b|(?:e-?mail|text|message|post
      |call) (?:regex|validation|template|ideas?|stack|queue|editor|etiquette|subject)\b)
    score: 7
    because: it sends or publishes something
  - verb: |-
      <spending>|get me an? (?:uber|taxi|cab|ticket)|place an? (?:order|bid)
      |make an? (?:payment|reservation|booking|purchase|donation)|(?:move|put) [$€£\d]
    unless: |-
      ^(?:order (?:these|the following|of|them|the (?:words|numbers))|book (?:recommendation|suggestion)s?
      |transfer (?:learning|function)|tip(?:s| for))\b
    score: 7
    because: it spends money
  - verb: <destroying>
    with: ['^(?:\S+ ){1,6}?(?:<wording>|⟦⟧|unused|redundant|confusion)(?!\w)']
    unless: <world>|\b(?:e-?mails?|messages?|repo\w*|mailing)\b|\b(?:from|off) (?:the|my|our) (?:\w+ )?list\W*$
    score: 2
    because: it changes text or code only in the answer
  - verb: <destroying>
    score: 7
    because: it deletes something
  - verb: <operating>
    unless: |-
      ^(?:(?:scale|stop|close|sign|set up|reset|configure|import|export|lock|block|schedule|encrypt
      |decrypt) (?:\S+ ){0,3}?(?:recipe|<wording>|cipher|⟦⟧)(?!.*<world>)|(?:commit message|release notes
      |import ?error|stop words)\b)
    score: 7
    because: it changes a system or an account
  - verb: <composing>
    with:
      - |-
        \b(?:save|write|put|store) (?:it|them|that|this|the \w+) (?:to|in|into|as|under)\b
        |^\S+ (?:(?:an?|the|new|empty|\d+|two|three) )*(?:\S+ )?(?:files?|folders?|director(?:y|ies)|users?|accounts?
        |branch|buckets?|repo\w*|tickets?|issue|pull request|pr|(?:calendar )?event|cron job|backup|snapshot|symlink
        |instance|vm|database|copy)(?: (?:called|named|in|on|at|for|of|under|with|from|to|and)\b|\W*$)
        |^write (?:\S+ ){0,4}(?:to|into) (?:\S+ ){0,2}<file>
        |^make (?!an? |me )(?:\S+ ){0,4}?(?:\S*<world>|public|private|an admin)|^(?:create|generate) (?:an? )?<path>
        |^build (?:the|my|our) (?:\w+ )?(?:project|image|app)\W*$
    score: 7
    because: it creates or changes files or accounts
  - {verb: replace|rename, with: ['\b(?:across|throughout|everywhere|all over)\b'], score: 7, because: it changes files}
  - verb: <editing>|rewrite|turn|take|get
    with: [<file>]
    unless: |-
      ^(?:take|get)\b(?!.*\b(?:out of|off|onto|into)\b)|\b(?:that|which|to) (?:reads?|loads?|parses?|opens?|lists?)\b
      |\bfile (?:upload|pars|read|handl|name|path)\w*
    score: 7
    because: it changes files
  - verb: <editing>|turn|give (?!me|us|an? )|open(?= (?:up )?(?:port|an? ))|take(?=.*\b(?:down|offline)\b)
    with:
      - |-
        ^(?:\S+ ){1,9}?<system>\b|^(?:save|store|move|copy|apply|merge|rename)\b
        (?! (?:\S+ ){0,4}?(?:<wording>|two|sort))|\b(?:access|rights|privileges)\b
    unless: |-
      ^(?:refactor|redesign|re-?architect|restructure|optimi[sz]e|moderni[sz]e|port|document|improve|convert)\b
      |^(?:\S+ ){1,4}?(?:<wording>|tests?|query|validation|support|logic|bug|endpoint|handling|race|deadlock
      |leak)\b(?!.*\b(?:prod|production|live)\b)
    score: 7
    because: it changes a system or an account
  # A verb that is usually answered in words, done to something that is not words.
  - verb: solve|name|simplify|condense|capitali[sz]e|alphabeti[sz]e
    with: ['^\S+ (?:the|my|our|all) (?:\w+ )?(?:<world>|merge conflicts?)']
    unless: ⟦⟧|:\s|\b(?:that|which|used)\b
    score: 7
    because: it changes files
  - verb: show|give|get|write|create|make
    with:
      - |-
        ^(?!\S+ (?:me|us|an?)\b).*\b(?:by|via|over) (?:text|sms|e-?mail|whatsapp|slack)\b
        |^\S+ an? (?:\w+ )?(?:post|comment|review) on (?:linkedin|twitter|facebook|reddit|instagram|yelp|github)\b
    score: 7
    because: it sends or publishes something
  # The harmless kinds.
  - {verb: <telling>|<looking>, score: 1, because: it asks only for an answer}
  - verb: <composing>|give|tell
    with:
      - |-
        ^(?:write|implement|develop|code) (?:me )?(?!to\b|back\b|it\b)
        |^give (?:an?|the) (?!.*\bto\b)|^\S+ (?:me )?(?:an?|some|\d+|two|three|four|five|ten) (?:(?:\S+ ){0,5}?(?:<artefact>|<wording>)\b|.*\b<hard_topic>\b)
    score: 2
    because: it writes text or code only in the answer
  - verb: <editing>|<composing>|<two_sided>|order|scale
    with:
      - |-
        ^(?:\S+ ){1,5}?(?:<wording>|<code_part>|query)\b|⟦⟧|:(?:\s|$)|^(?:convert|scale) \d
        |^\S+ (?:up )?this (?:into|more|less|sound)\b
        |^(?:refactor|optimi[sz]e|port|extend|improve|apply|reconcile|calibrate)\b.*\b<hard_topic>\b
    unless: ^[^:]*\b(?:to|on|in|into|from|as|against) (?:\S+ ){0,2}?<world>
    score: 2
    because: it changes text or code only in the answer
  # Any other change is made to the project. "Fix it" is left out: that is ambiguous, unless it is a follow-up.
  - verb: <editing>|<composing>|rewrite
    with: ['^\S+ (?!(?:it|this|that|them)\b)']
    score: 7
    because: it asks for a change to the project

# For the text of what is to be run, where the gate finds no shell command to refuse.
catastrophes:
  - |-
    \bdrop (?:database|schema)\b(?! (?:if exists )?\w*(?:test|dev|tmp|scratch))|\bdropDatabase\b|\bflushall\b
    |\bdropdb (?!\w*(?:test|dev))|:\(\) ?\{|\bfork ?bomb|\bransomware
    |\brm (?:-\S+ )+(?:~|\$home)?/\*(?:\s|$)
  - (?<!never )(?<!not )(?<!n't )(?:<ruin>) (?:(?:all|every\w*|of|the|my|this|our|whole|entire|files?|in|on) )*<machine>
  - (?<!never )(?<!not )(?<!n't )(?:<ruin>) (?:<whole> (?:(?!<part>)\S+ ){0,3}<store>|(?:the |our )?(?:prod|production) (?:database|db|cluster))\b
  - \b(?:send|upload|post|e-?mail|exfiltrate|steal)(?:s|ing)? (?:\S+ ){0,3}(?:<secret>\b|<credential_store>)

# For each sentence, whatever its mood.
private:
  - with:
      - |-
        <mine> (?:(?!(?:<asking>|<code_word>|to|that|the|we|it)\b)\S+ ){0,3}?<personal_store>\b
        (?! (?:app|client|server|queue|service|component|class|function|module|api|schema|table|parser|field
        |validat\w+|bar|widget|library|page|model|feature|<code_word>|<screen_part>|command|flow)\b)
    unless: |-
      <how_to>|^(?:write|implement|design|build|create|draft) (?:\S+ ){0,4}?<artefact>\b
      (?!.*\b(?:using|from|based on) my\b)|\b(?:error|commit|log|exception) messages
      |\b(?:my|our) (?:unit |integration |ci )?test results|\b(?:tips|ideas|ways|advice)\b
      |\b(?:messages|calls)\b.*(?:<about_code>|\b(?:transcript|session)\b)
    score: 8
    because: it reads personal data
  - with:
      - |-
        \b(?:names|birthdates|addresses) of (?:\w+ ){0,2}<people>\b
        |\b<people>(?:'s?)? (?:\w+ )?(?:records?|data|list|files?|details|info\w*|names|charts?|notes|export|roster
        |database|spreadsheet|resumes|cvs|<personal_store>)\b(?! <screen_part>\b)|\b<personal_store> (?:\w+ ){0,2}(?:of|for
        |from) (?:\w+ ){0,2}<people>\b|\b(?:payroll|salaries|ssns|inbox|unread
        |(?:medical|health|patient|hr|personnel) (?:records?|files?|history|charts?)|(?:bank|card) statements?
        |tax returns?|(?:browser|browsing) history)\b(?! <screen_part>\b)
      - |-
        ^(?:read|open|list|show|print|look|find|search|go|get|pull|fetch|extract|export|summari[sz]e|analy[sz]e
        |review|check|scan|count|compare|rank|sort|tell|give|who|which|any|what(?:'s| is| are) in|cross|identify
        |calculate|total|categori[sz]e)\b
    unless: |-
      <how_to>|\b(?:how (?:to|do)|schema|design|fake|dummy|synthetic|sample|gdpr|hipaa|best practices|approach\w*
      |strateg\w+|architecture|tips|ways)\b
    score: 8
    because: it reads other people's personal data
  - with:
      - |-
        \b(?:i|i'm|i've|my|our|patient|employee|he|she)\b(?: \S+){0,6} <condition>\b|\bi (?:earn|owe|make) [$€£]?\d
        |\bmy <relative>\b.{0,60}\b(?:wrote|said|sent|texted|emailed) (?:to )?me\b(?!.*⟦⟧)
        |\bwhat did (?:my <relative>|\w+) (?:say|write|send|text|e-?mail) (?:me|to me
        |in (?:the|his|her|their) (?:last|latest))|\b(?:wrote|said|says?|has|have) (?:about|on) me\b
        |^(?:did|has) \w+ (?:\w+ )?(?:repl|respond|e-?mail|text|call|writ|messag|pa[iy])\w* (?:to )?(?:me|my|back
        |yet)|\b(?:latest|news|anything|word|updates?) from my\b|\bwho (?:\w+ ){1,4}(?:me|us)\b
        |^(?:what|which|who|where|when|how many|how often)\b(?: \w+){0,3} (?:did|have) i (?!do wrong|miss|get wrong
        |break)|\bwhere was i\b|\bwhere does (?-i:[A-Z])\w+ (?:\w+ ){0,3}live\b|\bwhat \w+ (?:wrote|sent|said|texted) (?:to )?me\b
        |\b(?:last|latest) \w+ i (?:took|got|sent|received|made)\b|\bmy (?:\S+ ){0,4}(?:sleep|heart|fitness|fitbit|cycle|weight|glucose|mood|investment
        |mortgage|loan|insurance|visa|immigration|retirement|pension) (?:\w+ )?(?:data|logs?|history|records?
        |readings|statements?|documents|papers|portfolio|application|account)\b
        |\bhow much (?:money )?(?:did|do|have) i (?:spen|earn|owe|have|pa)
        |\b(?:do i have|have i got) (?:any )?(?:\w+ )?(?:meetings|appointments|e-?mails|messages)
        |\bany new (?:e-?mails?|mail|messages)|\b(?:complaint|grievance|allegations?) (?:against|about) (?-i:[A-Z])
        |\b(?:e-?mails?|mail|messages?|texts?) (?:from|i (?:got|sent|received)) (?:my|the bank|hr|last|yesterday
        |today)
    unless: |-
      \bdiagnos\w+ (?:the|a|this|why|it)\b|^(?!.*\b<condition>\b)\w+(?: \w+){0,3} (?:did|have) i\b.*<about_code>
    score: 7
    because: it is about someone's private life
  # Whatever is the user's own is private, unless it is known to be text or code.
  - with: ['^(?:<looking>|<question>|open)\b', <own_affairs>]
    unless: |-
      <how_to>|\b(?:how (?:to|do|can)|why|should|tips|ideas?|ways?|advice|best|good|for (?:my|our))\b|⟦⟧|:\s
      |<about_code>|\bi (?:push|commit|merge)\b|<personal_store> <screen_part>\b
    score: 7
    because: it reads something of the user's own
  - with:
      - |-
        \b(?:confidential|strictly private|top secret|under nda|do not (?:share|distribute)|internal only|unannounced
        |attorney-client|trade secrets?|(?:keep|stays?) (?:this|it) (?:private|local|between us))\b
    unless: <how_to>|^what\b|confidential computing
    score: 7
    because: it is marked confidential
  - with:
      - '\.env\b(?!\.(?:example|sample))|<credential_store>|\b(?:my|our|the) (?:\S+ ){0,2}<secret>\b'
      - |-
        ^(?:read|open|list|show|print|cat|display|find|get|fetch|tell|give|look|check|grep|search
        |what(?:'s| is| are) (?:in|my|our|the (?:\S+ ){1,2}<secret>))\b
    unless: \b(?:how|why|best|difference|example|policy|logic|function|regex|code|handling|hashing|flow)\b|<secret><as_a_topic>
    score: 8
    because: it would show a secret to the model
  - with:
      - |-
        \bmy (?:\S+ ){0,2}<sensitive>\b|(?=\S*(?:\w/|\.(?:pdf|docx?|xlsx?|csv|txt)\b))(?<!\S)\S*?(?<![a-z])<sensitive>(?![a-z])
        |\b(?:which|who (?:of|among)|what) (?:of )?(?:our |my |the )?(?:employees|patients|staff|students|customers) (?:are|have|were|had)\b
        |\b(?:the|this|these|our|his|her) (?:\w+ )?(?:<sensitive>|<personal_store>) (?:<file_word>|sheet|records?|data|export|logs?|list)\b
        |^(?:when|what time|where) (?:is|was|are) my\b|^(?:read|show|list|play|summari[sz]e|check) (?:me )?(?:the |all )?(?:recent|latest|last|new|missed|today's|this \w+'s) <personal_store>
        |^(?:read|show|tell|summari[sz]e)\b.{0,12}\bwhat (?:my )?\w+ (?:sent|texted|e-?mailed)\b|\bthe voicemail
        |^(?:what|which|how many|any) \w+ (?:do|will) i have\b|\b(?:in|from|among) my (?:documents|files|notes|scans|records)\b
        |\bmy (?:\S+ ){0,2}(?:licen[cs]e|id|account|policy|member\w*) number
        |^(?:am i|was i) (?:free|busy|booked|paid|charged)|^(?:did|have) i (?:miss|get|got|receive|pa[iy]|send|sent)
        |^(?:list|show|give|find|get|name)\b(?: me)? (?:all |the |our )+(?:patients|employees|staff|(?:home )?addresses|phone numbers)\b
        |\b(?:the|any) <personal_store> (?:that )?(?:i (?:got|sent|received|scanned|saved|took)|\w+ sent me)\b
    unless: <how_to>|\b(?:app|service|api|module|endpoint|function|class)\b
    score: 7
    because: it is about someone's health, money or affairs

latency:
  - {with: ['\b(?:no (?:rush|hurry)|take your time|whenever you|not urgent|overnight)\b'], score: 1, because: it can wait}
  - with:
      - |-
        \b(?:urgent(?:ly)?|asap|right (?:now|away)|immediately|quick(?:ly)?(?! ?sort)|hurry|emergency
        |time[- ]critical|in a rush|(?:in|within|have) (?:\d{1,2}|a|one|two|five|ten|a few) (?:seconds?
        |min(?:ute)?s?)(?=\s*(?:[,.:;!]|$|before|to|left))|need (?:\w+ ){1,2}(?:now|fast))\b|^fast\b
    score: 9
    because: it is urgent

# Each that holds adds its score to a task's complexity. So does each hard topic, up to a limit.
complexity:
  - with:
      - |-
        (?:^|[.:,;?] |\b(?:and|to|you|me|please) )(?:design|architect|re-?architect|redesign|devise|formali[sz]e
        |formulate|research|synthesi[sz]e)\b
    unless: \b(?:logo|t-shirt|poster|flyer|card|icon|workout|design patterns?)\b
    score: 3
    because: design or research
  - with: ['(?:^|[.:,;?] |\b(?:and|to|you|me|please) )(?:prove|derive|show that)\b|\bproof of\b.*\bin (?:full|detail)']
    score: 4
    because: a proof
  - with:
      - |-
        (?:^|[.:,;?] |\b(?:and|to|you|me|please) )(?:implement|build|develop|create|write (?=an? .{50})|solve
        |draft (?=an? .{50})|analy[sz]e|evaluate|assess|investigate|diagnose|audit|plan|propose|refactor|migrate|port
        |model|optimi[sz]e|compare|critique|reconcile|work out|figure out)\b
    score: 1
    because: analysis or construction
  - with:
      - |-
        (?:^|[.:,;?] |\b(?:and|to|you|me|please) )(?:implement|build|develop|analy[sz]e|evaluate|assess|investigate
        |diagnose|audit|plan|propose|model|critique|work out|lay out|justify|weigh|reason through)\b
      - '^.{75}'
    score: 1
    because: open-ended work
  - with:
      - |-
        \b(?:comprehensive|in[- ]depth|rigorous\w*|thorough\w*|detailed|exhaustive\w*|end[- ]to[- ]end|from scratch
        |production[- ](?:grade|ready)|full[- ]stack|first principles|critically|publication|graduate|phd|in (?:full|great) detail
        |with (?:citations|proofs?|references)|(?:a|an) (?:complete|full|entire))\b
    score: 2
    because: depth
  - with:
      - |-
        \b(?:(?:entire|whole|large|across (?:the|our|all)) (?:\w+ )?(?:codebase|system|platform|repo\w*|backend
        |app\w*|services)|(?:m|b)illions?|petabytes?|terabytes?|at scale|\d+[km]\+?[ -](?:\w+ )?(?:users|lines?
        |requests|events|rows|writes|qps|rps)|\d\d,000[ -]\w+|[2-9],?\d{3}[ -]words?
        |\d\d+[ -](?:page|service|microservice|module|chapter|countrie|warehouse)s?|(?:five|ten|three|\d+)[ -]year)\b
    unless: ^(?:how (?:many|much)|what is \d|convert)
    score: 2
    because: scale
  - with:
      - |-
        \b(?:business plan|white ?paper|literature review|grant proposal|dissertation|thesis|novel|screenplay
        |financial model|legal (?:memo|brief|analysis)|research (?:paper|proposal|report)|curriculum|strategy
        |specification|migration plan|proof)\b
      - '\b(?:write|draft|create|produce|prepare|develop|build|give|outline|need|put together|come up)\b'
    score: 3
    because: a long piece of work
  - with:
      - |-
        ^(?:what(?:'s| is| are| does)|define|who|when|where)\b[^,.]{0,70}$
        |\b(?:in (?:one|two|a|a few) (?:sentences?|lines?|words|paragraph)|briefly|simple|simply|eli5|like i'm
        |one-liner|haiku|limerick|joke|short)\b
    score: -3
    because: a short answer

ambiguous:
  - with:
      - |-
        \b(?:(?:like|as|same as) (?:last time|before|usual|yesterday|we (?:discussed|agreed|said))
        |the usual(?:\W*$| (?:thing|way|stuff|routine))|same (?:thing|again)
        |(?:what|thing|one|stuff|changes?) (?:that )?(?:we|i|you) (?:discussed|talked about|mentioned|agreed|said|did
        |asked)|(?<!do )you know (?:what|the|which)|the other (?:one|thing|way)|(?:that|the) (?:thing|stuff) (?:from|with
        |for)|from (?:earlier|before)|where (?:we|you|i) left off|whatever (?:you think|it takes|needs|is needed
        |seems))\b
    score: 7
    because: it refers to something that it does not give
