support:
  request_leave: [I want to take next Friday off, book a week of holiday in July, put in for parental leave, I need vacation from the 3rd to the 9th]
  withdraw_request: [withdraw my request, cancel what I submitted, I take that back]
  check_allowance: [how many days do I have left, what is my remaining allowance, show my entitlement]
  submit_expense: [claim 40 euros for a taxi, here is my hotel receipt, I want to expense a client dinner]
  ask_approval: [has it been approved, did my manager sign off, is it still pending]
  ask_policy: [what are the rules, where can I read the policy, am I allowed to do that]
  reserve_room: [reserve a meeting room, I need the boardroom at two, find a space for six people]
  greet: [hi, hello, good day]
grown:
  intent: request_leave
  frames: ["I want to take {}", "book {}", "please put me down for {}", "I'd like {}", "can I have {}", "request {}", "I'm applying for {}", "schedule {} for me"]
  things: [Friday off, a holiday in July, a week of vacation, parental leave, two days of leave, some holiday next month, a day off]
plain:
  request_leave: [I'd like some time off at Christmas, mark me as away on the 12th, can I be off tomorrow]
  withdraw_request: [please retract my application, undo that submission]
  check_allowance: [how much have I used so far this year, "days remaining?"]
  submit_expense: [I need reimbursing for train tickets, log a 12 dollar lunch]
  ask_approval: [any decision yet, did the boss say yes]
  ask_policy: [show me the handbook, what's the company guideline]
  reserve_room: [is a conference room free at ten, get us somewhere to meet]
  greet: [hey there, heya, good morning]
verb:
  withdraw_request: [cancel my holiday in July, withdraw my parental leave, cancel the taxi claim]
  check_allowance: [how many vacation days do I have left, what is my remaining holiday]
  ask_approval: [has my holiday in July been approved, did my manager sign off the hotel receipt, is my parental leave still pending]
  ask_policy: [what are the rules for parental leave, where can I read the policy on client dinners, what are the rules for the boardroom]
  reserve_room: [book a room for next Friday]
negation:
  none or withdraw_request: [I don't want to take Friday off, don't book the holiday, do not reserve the boardroom, I don't need a meeting room]
  none: [don't withdraw my request]
  ask_approval: ["I don't want to cancel it, has it been approved", my manager hasn't signed it off yet]
  check_allowance: [I don't know how many days I have left]
  ask_policy: [I don't understand the rules]
  submit_expense: [don't forget my taxi receipt]
typos:
  request_leave: [book a weke of holdiay, i ned vacaton in may]
  withdraw_request: [withdarw my reqest]
  check_allowance: [how mnay dyas do i have left, my remaning alowance]
  submit_expense: [my hotle reciept, cliam 20 for a txai]
  ask_approval: [has it been aproved, is it stil pendign]
  ask_policy: [waht are the rulse]
  reserve_room: [resevre a meetng room]
  greet: [hellp]
gibberish:
  none: [hjhjhj, eeeeee, plmokn, wsx edc rfv, kdkdkd, "+++", brzzt, m1n2b3]
other_topic:
  none: [what is the tallest building, my dog ate chocolate, turn up the volume, how do I make pancakes, withdraw 100 dollars from the ATM, who sings Yesterday, is Mars habitable, my shoes arrived damaged, teach me Spanish, pineapple, what are the rules of chess, how far is the moon]
