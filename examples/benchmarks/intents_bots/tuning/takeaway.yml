support:
  order_food: ["I'd like a [large](size) [pepperoni pizza](dish)", "can I get two [burgers](dish)", "one [chicken curry](dish) please", "I want to order [noodles](dish)", "send me a [salad](dish) and [fries](dish)"]
  cancel_order: [cancel my order, I no longer want it, please call the whole thing off]
  order_status: [where is my order, how much longer will it take, has the driver left yet]
  complain: [it arrived cold, you brought the wrong thing, this tastes awful]
  ask_price: [how much does it cost, what are your prices, what do you charge for delivery]
  greet: [hello, hi there, good evening]
  thanks: [thank you, thanks a lot, cheers]
grown:
  intent: order_food
  frames: ["I want {}", "can I order {}", "please bring {}", "I'll take {}", "we'd like {}", "get me {}", "add {} for me", "could you deliver {}"]
  things: ["a [pizza](dish)", "two [pizzas](dish)", "a [burger](dish)", "some [fries](dish)", "a [curry](dish)", "a [veggie pizza](dish)", "[noodles](dish)"]
plain:
  order_food: [a margherita and a lemonade please, could I have the lamb kebab, three cheeseburgers to go, sushi for two]
  cancel_order: [scrap my order, I need to cancel, "forget it, I changed my mind"]
  order_status: [is it on its way, when will you get here, any update on my delivery]
  complain: [everything was soggy, there is a hair in it]
  ask_price: [is delivery free, how expensive is it]
  greet: [hey, morning!, hiya]
  thanks: [many thanks, thx]
verb:
  cancel_order: [cancel the burgers, I'd like to cancel the pepperoni pizza, can you call off the curry, please cancel my noodles and fries, drop the pizza from my order]
  order_status: [where is my pizza, how long until the curry gets here, have the burgers left yet]
  complain: [the pizza was cold, my noodles taste terrible, you brought the wrong burger]
  ask_price: [how much is a large pepperoni pizza, what do the fries cost, what do you charge for a chicken curry]
negation:
  none: [don't cancel my order, I do not want to cancel, I don't want to complain, please don't call it off]
  none or cancel_order: [I don't want to order a pizza, don't send me any fries]
  order_status: ["don't cancel it, just tell me where it is", I don't know where my order is]
  cancel_order: [I don't want it any more]
  complain: [it doesn't taste good]
typos:
  cancel_order: [cancl my ordr, pls cansel the oder]
  order_status: [wehre is my oder, has teh drivr left]
  order_food: [i want a piza and a slad, two burgres plz]
  complain: [it arived cld, this tasts awfull]
  ask_price: [how mcuh does it cots]
  greet: [helo, heyyy]
  thanks: [thnaks]
gibberish:
  none: [asdfgh, jkjkjkjk, qwe rty uio, zzzzxx, hdhdhd hshs, "....", xkcdq, "8f7g6h"]
other_topic:
  none: [what is the capital of Peru, my laptop won't boot, book me a flight to Rome, who won the match last night, cancel my gym membership, how do I knit a scarf, play some jazz, is it going to rain, I need a dentist, where is the Eiffel Tower, tell me a joke, my cat is sick]
