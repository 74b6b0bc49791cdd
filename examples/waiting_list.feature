Feature: Waiting list
  These steps are prose, so a model writes their bodies. It learns the interface from here:

    class Course(seats: int)
    Course.enrol(name: str) -> None, raises AlreadyEnrolled
    Course.leave(name: str) -> None
    Course.seated and Course.waiting, lists of names in order of arrival

  Background:
    Given a course with 2 seats
    And these people have enrolled:
      | Ada   |
      | Grace |
      | Alan  |

  Scenario: A latecomer waits
    Then "Alan" is waiting

  Scenario: A freed seat goes to the first in line
    When "Ada" leaves
    Then "Alan" has a seat
    And nobody is waiting

  Scenario: Nobody enrols twice
    When "Grace" enrols
    Then the enrolment is refused
