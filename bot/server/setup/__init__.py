"""The one-time page that registers the App, and the credentials that it leaves behind."""
