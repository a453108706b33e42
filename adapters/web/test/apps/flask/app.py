from flask import Flask, render_template

app = Flask(__name__)
app.jinja_env.add_extension("jinja2.ext.i18n")
app.jinja_env.install_null_translations()


@app.get("/")
def home():
    return render_template("home.html"), {"Content-Security-Policy": "default-src 'none'; script-src 'nonce-tea' 'strict-dynamic'"}
