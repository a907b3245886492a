"""Sees what changes in a workspace, keeps what was there before, and puts it back.

There are no snapshots as such. The store holds the **present**, which is a version of every path in each workspace, and
a **journal** of numbered changes, each with the version before and after. Any earlier state is the present with the
later changes taken back, so a call costs only as much as it changes.

    workspace ─ collector ─► present + journal ─ history ─► plan ─ restore ─► workspace
                    │                                                 ▲
                    └──────────────────► contents ────────────────────┘

A call notes the journal's last number as it begins and as it ends. A change whose number lies between the two was made
*during* that call, and any other *between* calls. No more is known: a person may save a file while a call runs.

`keeper` is the way in. Everything here blocks on the disk, so the daemon calls it from threads. Nothing but `restore`
and `git_restore` ever writes outside the state folder.
"""
