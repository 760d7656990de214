"""GitCode, also called AtomGit. Its webhooks resemble GitLab's, and its API Gitee's."""
