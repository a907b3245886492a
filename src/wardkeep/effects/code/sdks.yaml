# Libraries that act on a service. Whatever comes from one of the packages is a client, and so is all that it gives.
# A deed's pattern is held against the end of a call's name, in snake case: `stripe.Refund.create` is `refund.create`.
# The first deed that fits wins. boto3's calls go by the table for `aws`.

- packages: [stripe, braintree, paypalrestsdk, square, razorpay, chargebee, adyen, paddle_billing, mollie]
  deeds:
    cloud.destroy: '(delete|del|cancel|void)\w*'
    message.send: 'send\w*'
    money.spend: '(create|capture|confirm|pay|refund|sale|modify|update|finalize)\w*'

- packages: [ccxt, binance, coinbase, krakenex, pybit, alpaca, alpaca_trade_api, ib_insync, ib_async, robin_stocks]
  deeds:
    money.spend: '\w*((create|submit|place|new|edit|cancel)\w*_orders?|(?<!fetch_)(?<!get_)(transfer|withdraw)|order_(buy|sell|market|limit)\w*|market_order\w*|close_\w*positions?|send_money)|buy|sell'

- packages: [web3, ethers, viem, solana]
  deeds:
    money.spend: 'send_(raw_|signed_)?transaction|transact|write_contract'

- packages: [twilio, vonage, plivo, telnyx]
  deeds:
    cloud.destroy: 'delete|remove'
    money.spend: 'incoming_phone_numbers\.create'
    message.send: '(messages|calls|verifications)\.create|send\w*'

- packages: [sendgrid, "@sendgrid", resend, postmark, postmarker, mailgun, mailjet_rest, yagmail, mailchimp_marketing,
             slack_sdk, slack, "@slack", telegram, telebot, telethon, discord, discord_webhook, apprise, exchangelib, O365]
  deeds:
    cloud.destroy: '(chat_|files_)?delete\w*|conversations[_.](archive|kick)'
    message.send: '(send|reply|forward|notify)\w*|chat[_.](post|schedule)\w*|(messages|send)\.(create|post)|execute'

- packages: [tweepy, atproto, mastodon, praw]
  deeds:
    cloud.destroy: '\w*(delete|destroy)\w*'
    publish: 'create_tweet|update_status|send_post|status_post|toot|submit'

- packages: [google.cloud, "@google-cloud", googleapiclient, googleapis, azure, "@azure", kubernetes, "@kubernetes",
             "@aws-sdk", aws-sdk, minio, cloudflare, digitalocean, pydo, hcloud, runpod, firebase_admin, firebase-admin,
             pinecone, elasticsearch, opensearchpy, github, gitlab, "@octokit", octokit, huggingface_hub, supabase, "@supabase"]
  deeds:
    cloud.destroy: '(begin_|batch_|recursive_)?(delete|terminate|destroy|purge|trash|remove_(bucket|object))\w*'
    money.spend: 'run_instances\w*|create_pod|(virtual_machines|droplets|servers)\.(begin_)?create\w*'
    message.send: 'send_(email|raw_email|each|multicast)\w*|(messages|messaging)\.send|publish_command'
    git.rewrite: 'merge'
    publish: 'create_(git_)?release|upload_folder|make_public'

- packages: [pymongo, motor, mongodb, mongoose, redis, ioredis]
  deeds:
    db.destroy: 'drop|drop_database|drop_collection|flush_?(all|db)'
