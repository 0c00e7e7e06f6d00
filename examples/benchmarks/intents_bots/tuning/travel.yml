support:
  book_flight: ["book a flight to [Paris](city)", "I need to fly from [Oslo](city) to [Rome](city) on [Friday](day)", "get me a plane ticket for [tomorrow](day)", "find flights to [New York](city)"]
  book_hotel: ["reserve a hotel room in [Berlin](city)", "I need somewhere to stay for [two nights](length)", "find me a double room"]
  cancel_booking: [cancel my booking, "I can't go, call it off", I want to drop my reservation]
  change_booking: [can I move it to another day, I need to change my reservation, reschedule my trip]
  baggage: [how many bags can I bring, what is the luggage allowance, is a suitcase included]
  weather: ["what is the weather like in [Lisbon](city)", will it rain, how hot will it be]
  thanks: [thanks, thank you very much, great help]
grown:
  intent: book_flight
  frames: ["book a flight to {}", "I want to fly to {}", "a plane ticket to {} please", "are there flights to {}", "get me on a flight to {}", "I'd like a flight to {} on [Friday](day)", "reserve a seat to {}"]
  things: ["[Paris](city)", "[Rome](city)", "[New York](city)", "[Madrid](city)", "[Tokyo](city)", "[Cairo](city)", "[Lima](city)", "[Oslo](city)"]
plain:
  book_flight: [one way to Dublin next Monday, any seats on a plane to Delhi, I'd like to fly home]
  book_hotel: [a bed in Prague for the weekend, any hostels near the centre, I need accommodation]
  cancel_booking: [please cancel, the trip is off]
  change_booking: [can we switch the dates, I'd like to postpone]
  baggage: [can I take a carry-on, how heavy may my case be]
  weather: [is it sunny in Nice, forecast for Athens, do I need an umbrella]
  thanks: [much appreciated, ta]
verb:
  cancel_booking: [cancel my flight to Paris, cancel the hotel room in Berlin, call off my plane ticket for tomorrow]
  change_booking: [change my flight to New York, move my hotel room to another day, reschedule the flight from Oslo to Rome]
  baggage: [how many bags can I bring on the flight to Paris]
  weather: [will it rain in New York on Friday, how hot is Berlin]
  book_hotel: [book a hotel in Paris for Friday]
  book_flight: [fly me to Lisbon]
  thanks: [thanks for the plane ticket]
negation:
  none: [don't cancel my booking, I don't want to change my reservation, please do not reschedule]
  none or cancel_booking: [don't book the flight, I don't need a hotel room]
  change_booking: ["I don't want to cancel, I want to move it to Monday"]
  book_hotel: ["I don't need a flight, only a hotel", I don't have anywhere to stay]
  baggage: [I don't know how many bags are allowed]
  cancel_booking: [I don't want to go any more]
typos:
  book_flight: [bok a fligth to paris, i ned to fyl to rome]
  book_hotel: [resrve a hotle room, a duble rom please]
  cancel_booking: [cancell my bookng, canel my resevation]
  change_booking: [chnage my reservaton, reshedule my tirp]
  baggage: [lugage alowance]
  weather: [waht is the wether, wil it rian]
  thanks: [thnks]
gibberish:
  none: [tyutyu, kkkkkk, asd asd asd, wqxz, plokij uhy, "***", fjfjfj, vvbbnn]
other_topic:
  none: [reset my password, how do I boil an egg, what is inflation, cancel my Netflix, my phone battery dies fast, book recommendations for kids, who scored for Arsenal, I need a plumber, change the font size, do fish sleep, spoon, what is the square root of 81]
