from django import forms
from django.shortcuts import redirect, render
from django.urls import path


class Order(forms.Form):
    tea = forms.CharField()


def home(request):
    if request.method == "POST":
        return redirect(request.build_absolute_uri(f"/?ordered={request.POST['tea']}"))
    return render(request, "shop/home.html", {"form": Order(), "teas": ["Oolong", "Sencha"]})


def broken(request):
    raise ValueError("the kettle is empty")


urlpatterns = [path("", home), path("broken", broken)]
