"""The examples that the model is shown for the kinds of which the user gave none. Everyone in them is made up."""

from functools import cache

from fstag.core.markup import parse_markup
from fstag.core.schema import Schema

_MARKED = r"""
Good morning, you are speaking to [Harriet](person) at [Northgate Insurance](organization). How may I help?
it's [daniel osei](person), i moved to [6 foxglove road](address) on [tuesday](date)
can u ask [meg](person) or [arjun](person) if the room is free
Dear Ms [Villanueva](person), your order of two Walnut Desks left [Rotterdam](location) on [4 May](date).
The claim was brought by Mr [Aleksander J. Wozniak](person), who lives in [Gdańsk](location).
Her son was born on [12 August 1957](date_of_birth) and left school in [1975](date).
The Tenant shall pay the Landlord within 14 days, as Section 5 of this Lease requires.
[Xiaoling Zhou](person) and [Ibrahim](person) from Marketing will present the Excel report to [Siemens](organization).
[Bergmann](person) said that the [Ministry of Justice](organization) had not replied by [March 2019](date).
Kind regards, [Tunde](person)
\[11:42\] [Sofia Marchetti](person): Sounds good. Running late, start without me
\[11:43\] [rkapoor](username): pushed the fix to GitHub, thanks @[jo_bell](username)
name: [PETROVIC, MILENA](person)
name: Stainless Steel Kettle
city: [Toronto](location)
status: Pending Review
column: Next of Kin
column: contact_name
id: 482913
order id: B-7710342
file: meeting notes
company: [Harbour & Finch Ltd](organization)
created: [2025-11-03](date)
Send it to [Apt 9, 310 Juniper Street, Salem, OR 97301](address), care of [L. Haverford](person).
Our client resides at [Birkenweg 17, 50667 Köln](address) and banks with [Santander](organization).
You can reach me on [0113 496 0027](phone) or at [h.osei@example.com](email) after 5 pm.
My passport is [P7730418](id_number) and the money should go to [55019274](account_number).
Order 771204 has 3 items and costs 1,480.00, and the courier's reference is on invoice INV-2025-0093.
sign in as [tbaker92](username) with [Maple!tree44](secret) and change it straight away
2025-08-14 06:12:09 INFO worker-3 job 5518 started by [a.lindholm](username) on node eu-west-1, Redis 7.2.4
ERROR PaymentService: Connection refused at line 412, code 502, retrying
event=edit owner=[cmorales](username) reviewer="[Yuki Tanabe](person)" result=ok
Honestly, the new iPhone app is great. Sadly my sister in [New Zealand](location) can't install it.
Übrigens hat [Annika Voigt](person) den Vertrag gestern unterschrieben. Trotzdem fehlt die Zahlung.
Désolé, le colis de [Mathieu](person) est arrivé abîmé à [Lyon](location).
"""


@cache
def examples() -> Schema:
    return Schema(map(parse_markup, _MARKED.strip().splitlines()))
