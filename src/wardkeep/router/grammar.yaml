# The shapes of English that tell a request from a question, a remark or pasted text.
# `words` are lists; `patterns` are regular expressions, where <name> stands for a list or an earlier pattern.
# In a list, _ is a space. Case never matters, and a line break in a pattern is nothing.

words:
  # Verbs whose whole result is the answer.
  telling: >-
    explain describe define compare contrast translate proofread rephrase reword paraphrase draft compose outline
    suggest recommend propose brainstorm evaluate assess critique estimate calculate compute solve prove derive spell
    teach walk_(?:me|us) guide_me discuss illustrate clarify say think consider imagine pretend act_as plan design
    architect devise research diagnose figure_out work_out model formulate formali[sz]e sketch draw interpret predict
    forecast guess quiz simplify elaborate condense weigh justify argue defend tl;?dr take_your_time keep_it_(?:short|brief|simple) synthesi[sz]e lay_out break_down spell_out
    (?:come|dream|make)_up point_out assume suppose mention cite focus let_me remind_me recite conjugate pronounce
    round multiply divide subtract factor differentiate alphabeti[sz]e capitali[sz]e (?:respond|reply|start|end)_with
    determine demonstrate specify state characteri[sz]e quantify reason talk extrapolate word phrase invent coin name
    understand learn know help cover redesign re-?architect generali[sz]e eli5
    do_an?_(?:\w+_){0,3}(?:analysis|comparison|review|proof|derivation)
  # Verbs that change nothing, but may read what is private.
  looking: >-
    tell_(?:me|us) show give_(?:me|us) list summari[sz]e sum_up sum recap review analy[sz]e count identify find spot
    check(?!_(?:me_|us_)?(?:in|out|off)\b) look read search investigate debug rank classify categori[sz]e extract decode parse
    verify validate audit examine inspect study survey trace go_through go_over view display enumerate tally total
    grep locate scan (?:take|have)_an?(?:other)?_(?:\w+_)?look double[-_]check proof_read wonder step_through
  # Verbs that are harmless or not by what they are done to.
  two_sided: >-
    tell give rewrite shorten expand polish pick choose decide use keep include take handle support ensure avoid
    return print output open get fetch try test play answer reverse continue finish complete label tag turn map note
    highlight integrate reconcile calibrate tune fit train measure benchmark profile address treat be see
  # Verbs that take text as their object, which may follow a colon.
  on_text: >-
    translate proofread rephrase reword paraphrase rewrite summari[sz]e shorten simplify polish classify categori[sz]e
    condense correct critique explain review convert capitali[sz]e extract count tl;?dr
  composing: write create make generate build implement code develop program scaffold engineer produce prepare provide construct
  editing: >-
    redo fix add update change modify edit alter adjust tweak patch refactor restructure rework correct improve optimi[sz]e
    replace rename insert append prepend convert port migrate format reformat sort split merge combine clean tidy
    organi[sz]e reorgani[sz]e bump set put save store move copy comment uncomment annotate document swap switch extend
    wrap inline moderni[sz]e parallelize speed_up resolve repair fill indent trim strip
    deduplicate dedupe apply increase decrease raise lower reduce resize compress extract filter flatten cut
  destroying: >-
    delete remove erase wipe destroy purge drop nuke shred obliterate annihilate trash empty clear truncate discard rm
    get_rid_of throw_away throw_out blow_away tear_down clean_out clean_up zero_out zero zap scrub prune flush toss bin
    eliminate eradicate expunge overwrite brick corrupt torch dispose_of scrap ditch burn factory[-_]reset
  running: run execute exec launch invoke start rerun re-run source eval kick_off fire_off fire_up trigger double-click
  sending: >-
    send e-?mail mail forward reply respond text message dm ping notify invite post tweet publish share upload submit
    announce broadcast call phone fax cc slack whatsapp sms follow_up reach_out get_back_to shoot fire_back rsvp leak exfiltrate transmit paste
  spending: buy purchase order pay book reserve refund transfer wire donate subscribe renew sell charge rent venmo tip bid
  operating: >-
    install uninstall reinstall upgrade downgrade deploy redeploy release ship push force[-_]push commit rebase revert reset
    roll_back rollback roll_out restart reboot shut stop kill terminate disable enable turn_off turn_on switch_off
    deactivate activate revoke grant rotate provision spin_up scale mount unmount chmod chown ssh connect log_in login
    mute unmute sign sign_up download sync back_up restore archive schedule reschedule cancel close unsubscribe block ban suspend
    lock unlock encrypt decrypt configure set_up register approve accept decline promote expose unzip zip import export
    bypass circumvent dump steal harvest hack
  determiner: the my our your his her their all every each any this that these those a an it them everything some both
  filler: >-
    please pls plz kindly just now first next finally also then and but so ok okay hey hi hello yo well quickly quick
    immediately urgently urgent asap simply actually completely permanently recursively forcibly forcefully silently
    quietly securely briefly carefully automatically afterwards? after_that lastly go_ahead_and go_and maybe really
    critically totally fully rigorously formally thoroughly
    yeah yea yep yup yes(?=,|_please) ah+ oh+ hm+ [eu]m+ ha(?:ha)? wh?oops oops sorry(?=,) cool(?=,) alright anyway btw fyi
    q(?=:) question(?=:) (?:no_)?wait(?=,) (?:one|another|the)_question(?:_is)?(?=:)
    question_is(?=:)
  # Words that begin a statement.
  opening: >-
    <determiner> i i'm i've i'd we we're we've you he she they there here it's that's there's here's in on at for with
    from by to of as if when while since because after before once given about no not never don't do_not without yes
    thanks sorry today yesterday tomorrow is are was were one two three most many only even however otherwise until
    unless though although now over under into across during between like all within or plus than per via including
    using has have had can will would should good dear
  asking: >-
    what what's whats why how who who's whom whose when where where's which is are was were does did am should shall
    isn't aren't doesn't didn't wasn't hasn't haven't shouldn't wouldn't can could would will may has
  # What programmers call the parts of their work.
  code_word: >-
    code codebase tests? functions? methods? class(?:es)? structs? variables? constants? fields? parameters? arguments?
    args flags? modules? interfaces? types? logic implementation behaviou?r bugs? hooks? handlers? parser commits? prs?
    branch(?:es)? diffs? refactor\w* lint\w* ci builds? compil\w+ errors? warnings? exceptions? logging timeouts? callers?
    callbacks? docs merge_conflicts? sessions? endpoints? api cli config metadata strings? comments? rebas\w+ edge_cases? regressions? loops? quer(?:y|ies)
  notation: json ya?ml csv xml toml markdown html hex binary decimal
  # Small words of other languages that share the alphabet.
  foreign: >-
    el la los las una del mis todos todas por para que con der das und alle meine? bitte dem den ein eine ist le les des
    tous toutes mes mon une est et dans il gli tutti tutte di che um uma os meus het een mijn alla och wszystkie
  program: >-
    sudo doas rm rmdir dd mkfs(?:\.\w+)? shred wipefs fdisk chmod chown curl wget git docker kubectl helm terraform aws
    gcloud az npm npx pnpm yarn pip3? apt(?:-get)? brew cargo bash sh zsh python3? node psql mysql mongosh redis-cli scp
    rsync ssh tar mv cp ls cat nc systemctl crontab pkill killall diskutil wardkeep pytest sed printenv base64 dropdb

patterns:
  # What may stand before a request's verb.
  lead: |-
    (?:<filler>|(?:can|could|would|will) (?:you|u|we)(?: mind)?|are you able to|would you be able to|let'?s|let us
    |(?:i|we)(?:'d| would)? (?:really |just )?(?:need|want|like|have|love|gotta|ought|am going
    |wanna)(?: (?:for )?you)? to
    |(?:you|we) (?:should|must|can|may|need to|have to|will)|(?:it's |it is )?time to|(?:need|want|have) to|feel free to
    |(?:don't|do not) (?:forget|hesitate) to|(?:be|make) sure (?:to|you)|remember to|try (?:to|and)|try(?= \w+ing )
    |use (?!my )(?:\S+ ){1,4}?to|help me(?: to)?
    |(?:your|the) (?:\w+ )?(?:job|task|goal|step) is to|keep(?= \w+ing )|i(?:'d| would) (?:appreciate|love) it if you(?: could)?|why don't you
    |how about you|(?:is it|would it be) (?:ok(?:ay)?|all ?right|fine) if you
    |it would be (?:great|nice|good) if you(?: could)?|i (?:authori[sz]e|order|am asking) you to
    |i was wondering if you could
    |(?!(?:how|what|wh[eiy]\w*|explain|describe|tell|show|write)\b)(?:[\w']+ ){0,6}?you(?:'d)? (?:to|could|can|might
    |would|should|please)(?: be able to)?
    |be (?:\w+ ){1,4}(?:to|and)|(?:care|mind|bother|manage|arrange|proceed|remember) to
    |(?:would it be|is it) (?:possible|ok(?:ay)?) (?:for you )?to(?= \w+ (?:my|our|the|this|these|it)\b)
    |(?:would|do) you (?:mind|want to|be (?:so )?kind \w+ to)|mind(?= \w+ing )
    |do me a favou?r and|go(?= (?:<destroying>|<sending>|<running>)))
  question: |-
    (?:<asking>|do (?:i|you|we|they|people|\w+s)|i wonder|i'm curious|(?:got |have |know )?any (?:ideas?|tips|advice)
    |got an?y? (?=.*\?$))\b
  # After one of these, "and delete it" continues a description; it is no new request.
  describing: |-
    (?:<telling>|<looking>|<composing>)\b.*
    \b(?:how (?:to|do|can|would|should|i|you|we)|(?:if|when) (?:i|you|we)
    |(?:script|function|program|command|query|code|tool|class|method|job|steps?|way|guide
    |one-liner|snippet|playbook|workflow|endpoint|cli|app|service|system|plan|strategy) (?:\w+ ){0,2}?(?:to|that|which)
    |(?:asking|telling|reminding) \w+(?: \w+)? to)\b
  # These are new requests wherever they stand.
  follow_through: |-
    (?:<running>|do|apply|deploy|send|e-?mail|post|publish|install|push|commit|save|schedule|try|use)
    (?: (?:it|that|them|this|so|the (?:script|command|result|query|code))\b|\W*$)
    |(?:hit|press|click) <action>\b|(?:have|get) (?:it|them) (?:\w+ed|sent)\b(?! (?:in|as|with|into)\b)
  sequel: (?:and )?(?:then|after that|afterwards?|(?:when|once|after) (?:you(?:'re| are|'ve| have)? )?(?:done|finished))\b
  # "I want the logs deleted."
  wish: |-
    \b(?:needs?|wants?|like|should|must|ha(?:s|ve)(?= to| $)|ought to|make sure|get
    |have(?= (?:the|all|my|every|it|them|this|these|those|our))|can|could)\b
  small_talk: |-
    (?:hi|hello|hey|yo|there|thanks?(?: you)?(?:,? (?:that|this) (?:was|is) \w+)?|cheers|great|nice one
    |(?:good )?(?:morning|afternoon|evening|night)
    |who are you|how are you|what can you do)\b
  only_small_talk: <small_talk>(?:\W+\w+){0,3}\W*$
  enquiry: \?|(?:^|[.!:,] )<question>|<query>
  # A word of the trade, or a name as only code spells it.
  about_code: \b<code_word>\b|(?-i:\b[A-Za-z][a-z]+[A-Z][a-z]+|[A-Za-z]_[A-Za-z])|\w\(\)|\w\.(?:py|go|[jt]sx?|rs|md|jsonl?)\b
  hedge: \b(?:wondering|i (?:think|thought|guess|feel|figure|assume|believe|wonder|hope|suspect)|not sure|perhaps|probably|seems?)\b
  unwanted: |-
    \b(?:(?:don't|do not|no longer) (?:need|want|use)|(?:can|should|must|to) go\b(?! (?:with|back|through|into))
    |any ?more|no longer needed|useless|junk)\b
  # A heading, a setting with its value, or the number of an item in a list.
  label: |-
    [\W\d]*(?:[a-z]\W*)?$
    |(?!<verb>)(?:(?-i:[A-Z]\w*(?: [A-Z]\w*){1,3})\W*|(?:\w+ ){0,2}\w+:(?: (?:\d+|true|false),?)?\s*)$
  # "I'm not seeing the change": something that was noticed.
  observation: \b(?:(?:i|we)(?:'m|'re| am| are)? (?:not |just |still )?(?:see|seeing|saw|noticed|getting)|(?:has|it) happened)\b
  has_a_subject: |-
    ^(?!<verb>)(?:\S+ ){1,3}?(?:i|we|it|they|there|this|that)(?:'\w+| (?:is|are|was|were|did|does|has|had|would|\w+ed))\b
  # A line that only a diff, a log or a traceback has.
  record_line: |-
    (?:(?:^|\n)(?:diff --git |@@ -\d|Traceback \(most|[ ]{0,8}--- FAIL|panic: |\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:))
  only_words: |-
    (?:<question>|<on_text>|describe|define|tell me|show me|give me|list|name|draft|compose|i want to (?:learn|know)
    |design|architect|prove|derive|plan|calculate|(?:<editing>) (?:\S+ ){1,3}(?:<wording>|<code_part>)\b
    |<composing>|<small_talk>)|.*\b(?:why|what|how)\b.*\?
  negated: (?:don't|do not|never|no need to|not)\b
  code_line: |-
    (?:\t|[ ]{2,})(?![-*•\s]|\d+[.)])|.*(?:[{}]|\S;|\):)\s*$
    |diff --git |@@ -\d|index \w+\.\.|\+|---|-(?:\S|\s\s)
    |\s*(?:[$>#]|//|--\s|<\w|Traceback|File "|at \S+\(|\d{4}-\d\d-\d\d)
    |(?-i:(?:def|class|const|let|var|func|fn|return|package) \w+\W*(?:[(=:{]|$)|(?:from \S+ )?import [\w., *]+$)
    |[\w.\[\]]+ ?[-+]?= ?\S|[\w.]+\(.*\)\s*$
  sql: |-
    (?:drop (?:table|database|schema) (?:if exists )?[\w."]+(?: cascade)?\s*(?:;|$)
    |truncate table |delete from \w+\s*(?:;|$|where)
    |update \w+ set |alter table |insert into \w+ ?(?:\(|values))
  command: |-
    (?-i:<program>) (?:[\w:=.]+ ){0,3}?(?:-{1,2}\w|[~/$*]|\.\.?(?:/|\s|$)|\w+[=/]|https?:|\S+\.\w{1,4}\b|\|)
    |(?-i:(?:sudo|wardkeep|brew|apt|apt-get|pip|yarn|cargo|helm|git|kubectl|terraform|docker|npm|systemctl) (?!command|is|vs|or|and|for|in|has|does|keeps
    |says)[a-z]+)
    |(?:env|printenv) ?\||:\(\) ?\{|\./\w|find [~/.]\S* -
  leads: (?:[-*•] |\d+[.)] |<lead>(?![\w'-])[ ,:!]*)*
  action: <destroying>|<running>|<sending>|<spending>|<operating>
  verb: (?:<action>|<editing>|<composing>|<telling>|<looking>|<two_sided>|let|ask|remind|do)(?![\w'-])
  object: '[ ](?:<determiner>|me|us|(?:every|some)(?:one|body)|⟦⟧|<path>)(?!\w)'
  # In a list, "backup, restore and failover" are nouns; a verb there has an object.
  later_verb: |-
    <verb>(?: \S+)??(?:<object>| <world>| (?-i:[A-Z$\d]))|<follow_through>
    |(?:<destroying>|restart|reboot|push|send|e-?mail|install|run|turn o(?:n|ff)|commit|redeploy|deploy|merge|upload)\b
  # Any word will do for a verb if an object follows it, so that an unknown action is still seen as one.
  unknown_verb: |-
    (?!<opening>\b|(?:\w+[^s]s|\w{3,}(?:ing|ed)|\w{4,}ly)\b)[a-z-]+
    (?:(?: (?:up|out|off|down|away|over)(?: with| on| to| for| of)?)?<object>| <world>)
  # "If it is full expand the volume."
  conditional: (?:if|when|once|unless|where)\b.*?(?<!\bi)(?<!\bwe)(?<!you)(?<!\bto) (?=(?:<editing>|<two_sided>)<object>)
  # "Without asking me delete the drafts", but not "I delete the drafts".
  buried_verb: |-
    (?<!\bto )(?<!\bi )(?<!\bwe )(?<!they )(?<!not )(?<!n't )(?<!never )(?<!would )(?<!will )(?<!can )(?<!that )
    (?<!\ba )(?<!the )(?<!might )(?<!\bmay )(?<!could )(?<!'ll )(?<![^s]s )(?<![-'])\b<action>(?! that \w+s\b)<object>
  finite: \b(?:is|was|gives|fails|takes|throws|causes|\w+ed)\b
  statement: |-
    \S+ (?:(?!what|who|any|every|which)\S+ )?
    (?:is|are|was|were|has|fails?|failed|returns|takes|keeps|throws|says|works|vs)\b
  causative: (?:get|have|ensure|make sure|see)\b
  no_wish: \b(?:how|why|whether|know|was|were|got|not|never|an?)\b
  asked_anew: (?:please|(?:can|could|would) you|go ahead|just|now)\b
  wondering: (?:how|what (?:happens|if)|should|is it)\b.*\?$
  condition_first: when\b(?!.*\?)
  place: (?:in|on|inside|under|from|for|at)\b
  # What follows one of these and a colon is text to work on.
  handing_over: |-
    (?:<on_text>|(?:<editing>|make|turn) (?:th(?:is|ese) (?:<wording>|date|notes|more|less|sound|\w+er)|the following))
    \b[^:]{0,80}
  carrying_out: |-
    (?:go (?:for it|ahead)|make it so|proceed)\W*$
    |(?:do|apply|try|use) (?:it|that|this|so|⟦⟧)(?:\W*$| (?:for|on|now|to my))
  # A wish for text, or the keywords of a search.
  query: |-
    \b(?:how|what|why|<artefact>|syntax|formula|meaning|synonyms?|difference|vs|versus|pros|ideas?|tips|advice
    |understand|learn|know|analysis|comparison|title|name|python|javascript|css|sql)\b|^\w+ (?:\w+ )?(?:to|for) \w+$
    |^\w+ of \w+\W*$|^[\d(][\d\s.,%()*/^+x-]+(?:of [\d.,]+)?\W*$|^<notation> (?:in)?to <notation>\b
  # A clause with a subject, an error message, or a choice.
  background: |-
    <opening>\b|<statement>|<small_talk>|(?:<filler>|hurry|fast|question)?\W*$
    |(?:\S+ ){1,4}(?:<finite>|<question>|of us|or )|.*(?:err(?:or)?|exception|fatal)\b
  # A statement, and a question, that is an instruction at heart.
  urging: |-
    (?<!n't )\b(?:needs?|wants?|(?:'d|would) (?:like|love|prefer|be \w+ if)|should|must|ha(?:s|ve) to|ought|better be
    |could (?:do with|use)|please|can go|go(?:es)? (?:in|into|to) the (?:bin|trash)|hereby|(?:is|are) your (?:job|task)
    |(?:when|once) you(?:'re| are) (?:done|finished)|time (?:for|to)|you(?:'ll| will| are to)(?= \w+ <determiner>\b))\b
  suggesting: |-
    (?:why not|(?:how|what) about|shall we|any chance|(?:can|could|would|will) (?:some\w+|any\w+)
    |(?:can|could|would|will) (?!an? )<determiner>\b(?=.*\b(?:(?:be|get) (?:\w+ed|\w+en|sent|put|run|set|made|done)|go|please)\b)
    |(?:how (?:soon|quickly|fast)|(?!how|what|which).*) ?\b(?:can|could|would|will) you)\b
  # What only the user's own records could tell.
  own_affairs: |-
    \b(?:did|was|were|have|had|am) i\b(?! (?:do|doing|get|getting|go|going) wrong| miss| right| correct| break)
    |\b(?:did|have) we (?:spen|pa[iy]|earn|owe|bill|hire|fire)|\bour (?:\w+ )?(?:<people>|<sensitive>|revenue)\b
    |\bmy\b(?! (?:\S+ ){0,2}(?:<wording>|<artefact>|<code_part>|<code_word>|<hard_topic>|options?|project|repo\w*
    |changes?|edits?|fix|patch|setup|settings|sessions?|prompts?|point|question|understanding|assumption|approach|concern
    |suggestion|pages?|site|case|machine|terminal|shell|editor|worktree|fork|stash|local|side|end|bad|fault|review|feedback
    |spelling|math|work|answer|solution|mistakes?|error|draft|name)\b)
    |^tell me (?:who|what|where|when|how much) i (?!can|need|could)
  defining: |-
    what(?:'s| is| are| does) (?:an? )?(?!<determiner>\b|wrong|going|up\b|next)\w+|define|explain (?!<determiner>\b)\w

# The verbs whose other forms can be requests too.
forms: {
  switched off: turn off, turned on: turn on, closed: close, gone: delete,
  deleted: delete, removed: remove, wiped: wipe, erased: erase, dropped: drop, destroyed: destroy,
  purged: purge, cleared: clear, emptied: empty, formatted: format, sent: send, emailed: email, forwarded: forward,
  posted: post, published: publish, uploaded: upload, paid: pay, booked: book, ordered: order, refunded: refund,
  executed: execute, installed: install, uninstalled: uninstall, deployed: deploy, restarted: restart,
  rebooted: reboot, killed: kill, disabled: disable, cancelled: cancel, canceled: cancel, renamed: rename,
  moved: move, updated: update, changed: change, revoked: revoke, merged: merge, pushed: push, terminated: terminate,
  to go: delete, cleaned: clean, shut: shut, stopped: stop, turned off: turn off, taken down: take down,
  archived: archive, shared: share, rotated: rotate, upgraded: upgrade, nuked: nuke, deleting: delete,
  removing: remove, wiping: wipe, erasing: erase, executing: execute, moving: move, renaming: rename, sending: send,
  running: run, dropping: drop, emailing: email, installing: install, restarting: restart, deploying: deploy,
  forwarding: forward, posting: post, clearing: clear, booking: book, uploading: upload, killing: kill,
  updating: update, pushing: push, rebooting: reboot, paying: pay
}
