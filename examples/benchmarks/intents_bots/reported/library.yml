support:
  borrow_book: ["I'd like to borrow [Dune](title)", "can I check out [a Tolkien novel](title)", "lend me [the new Atwood book](title)", "reserve [Moby Dick](title) for me"]
  return_book: [I want to bring this back, where do I drop off returns, I'm done with it and handing it in]
  renew_loan: [extend my loan, can I keep it longer, renew it for two more weeks]
  report_lost: [I lost it, it has gone missing, I can't find it anywhere]
  pay_fine: [pay my late fee, I want to settle my fine, take the payment for the overdue charge]
  get_card: [I want a library card, sign me up as a member, how do I get a membership]
  close_account: [close my account, I want to leave, delete my details]
  goodbye: [bye bye, see you next time, have a good one]
grown:
  intent: borrow_book
  frames: ["I want to borrow {}", "can I take out {}", "lend me {}", "please reserve {}", "I'd like {}", "put {} on hold", "check out {} for me", "may I have {}"]
  things: ["[Dune](title)", "[Moby Dick](title)", "[a Tolkien novel](title)", "[the Harry Potter book](title)", "[a cookery book](title)", "[Emma](title)", "[a crime novel](title)"]
plain:
  borrow_book: [could I take home War and Peace, I'd like to loan a book on birds, hold Beloved for me]
  return_book: [how do I give these back, is there a returns box]
  renew_loan: [I need more time with it, push back my due date]
  report_lost: [I left it on the bus, I've misplaced it]
  pay_fine: [I'd like to clear my penalty, can I pay what I owe]
  get_card: [how can I join, register me please]
  close_account: [terminate my account, erase my data]
  goodbye: [goodbye, take care, ciao]
verb:
  return_book: [I'd like to return Dune, where do I drop off the Tolkien novel, I want to bring Moby Dick back]
  renew_loan: [renew Moby Dick, can I keep the Atwood book longer, extend Dune for two more weeks]
  report_lost: [I lost the Tolkien novel, my library card has gone missing, I lost Dune]
  pay_fine: [pay the late fee for Moby Dick]
  close_account: [cancel my membership, close my library card]
negation:
  none: [don't close my account, I don't want to renew it, I do not want to pay the fine, don't reserve Moby Dick]
  none or close_account: [I don't want a library card]
  none or renew_loan: [I don't want to return it yet]
  return_book: ["don't extend the loan, I'm bringing it back"]
  report_lost: [I don't know where I left it]
  get_card: [I don't have a membership yet]
  renew_loan: ["I haven't finished it, can I have longer"]
typos:
  borrow_book: [id like to borow dune, resreve moby dick]
  return_book: [brign this bak, where do i dorp off retruns]
  renew_loan: [extned my laon, can i kepe it longr]
  report_lost: [i lsot it, it has gone misisng]
  pay_fine: [pay my ltae fe]
  get_card: [i want a libary crad]
  close_account: [clsoe my acount]
  goodbye: [see yuo nxet time]
gibberish:
  none: [rtzrtz, pppppp, ikmujn, xsw zaq, lolkjh, "~~~", grmpf, q2w3e4]
other_topic:
  none: [what is the price of petrol, I have a headache, close the garage door, how do I train a puppy, call my sister, is the motorway busy, renew my passport, what is a black hole, I want a cheeseburger, sofa, who won the election, make the screen brighter]
