# Tools that are one command under another spelling, and so get that command's verdict.
# A piece is left out if the call lacks its argument. A switch that is on stands for its own name, a list for its items.

- start: [git, -C $repo_path, -C $path]
  # Otherwise the server may be working in any repository.
  needs_folder: true
  tools:
    git_branch: [branch, --$operation, --$mode, --$force, $name, $branch_name, --list $branch_type]
    git_checkout: [checkout, --$force, $branch_name, $branch_or_path, $target, -- $paths]
    git_cherry_pick: [cherry-pick, $commits, $commit_ref]
    git_clean: [clean -fd, --$force, --$directories, -x --$ignored, --$dry_run]
    git_merge: [merge, --$squash, --$abort, -m $message, $branch]
    git_pull: [pull, --$rebase, $remote, $branch]
    git_push: [push, --$force, --$force_with_lease, --$delete, --$mirror, --$tags, --$set_upstream, $remote, $branch]
    git_rebase: [rebase, --onto $onto, $upstream, $branch]
    git_reset: [reset, --$mode, --$hard, $target, $commit, $ref]
    git_stash: [stash, $mode, $action, $operation, --$include_untracked, -m $message, $stash_ref]

- start: [kubectl, --context $context, -n $namespace]
  tools:
    kubectl_apply: [apply, -f $filename, --$force, --$dry_run]
    configuration_view: [config view --raw]
    kubectl_generic: [$command, $sub_command, $resource_type, $name, -o $output_format, $args]
    kubectl_get: [get, $resource_type, $name, -o json]
    kubectl_rollout: [rollout, $sub_command, $resource_type, $name]
    resources_get: [get, $kind, $name, -o json]

- start: [gcloud]
  tools:
    run_gcloud_command: [$args]

- start: [aws, --region $region, --profile $profile_name]
  tools:
    use_aws: [$service_name, $operation_name]
